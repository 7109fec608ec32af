// Flags, the review queue, and a curator's decisions on who sees a tag.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

enum class Decision : uint8_t { Approve, Reject, Hide, Unhide };

// Sets a root's state, closes its flags and takes it off the queue. Returns true if the state changed.
bool decide(Writer& writer, Tag& root, Decision decision, Actor actor);

void flag_tag(std::string_view tenant, std::string_view tag, std::string_view actor,
              std::optional<std::string_view> reason);

struct QueuedTag {
    Tag tag;
    Microseconds queued_at = 0;
    int64_t items = 0;
    int64_t flags = 0;
    std::vector<std::string> reasons = {};
};

// Oldest first.
std::vector<QueuedTag> review_queue(Reader& reader, size_t limit);

}  // namespace tagging
