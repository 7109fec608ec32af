#include "service/moderation/review.h"

#include <map>
#include <set>

#include "service/read/taggings.h"
#include "service/vocabulary/curation.h"

namespace tagging {
namespace {

constexpr size_t kMaxReasonCharacters = 1000;

// In the order of Decision.
constexpr std::array<std::string_view, 4> kDecisionEvents = {"tag_approved", "tag_rejected", "tag_hidden",
                                                             "tag_unhidden"};

int64_t count_open_flaggers(const std::vector<Flag>& flags) {
    std::set<std::string_view> actors;
    for (const Flag& flag : flags) {
        if (flag.is_open) {
            actors.insert(flag.actor);
        }
    }
    return std::ssize(actors);
}

void hide_and_queue(Writer& writer, Tag& root) {
    root.state = TagState::Hidden;
    writer.save_tag(root);
    writer.tables().flags.queue({{}, root.tenant, root.id, current_time()});
    emit_about_tag(writer, "tag_hidden", root, {});
    emit_about_tag(writer, "tag_queued", root, {}, JsonObject().add("cause", "flagged"));
}

}  // namespace

bool decide(Writer& writer, Tag& root, Decision decision, Actor actor) {
    const bool shows = decision == Decision::Approve || decision == Decision::Unhide;
    if (shows) {
        writer.policy().check_not_blocked(root);
    }
    const bool had_flags = writer.tables().flags.close(root.id, writer.vocabulary().members_of(root.id));
    const TagState state = shows ? TagState::Visible : TagState::Hidden;
    const bool changed = std::exchange(root.state, state) != state;
    if (changed) {
        writer.save_tag(root);
    }
    if (changed || had_flags) {
        emit_about_tag(writer, kDecisionEvents[static_cast<size_t>(decision)], root, actor);
    }
    return changed;
}

// Flaggers hold the tenant as curators do, one at a time, so exactly one of them reaches flags_to_hide.
void flag_tag(std::string_view tenant, std::string_view tag, std::string_view actor,
              std::optional<std::string_view> reason) {
    const std::optional<std::string> stored_reason =
        text_to_store(reason.value_or(""), "reason", kMaxReasonCharacters);
    const auto add_flag = [&](Writer& writer, Tag& root) {
        std::vector<Flag> flags = writer.tables().flags.on(writer.vocabulary().members_of(root.id));
        if (root.state == TagState::Hidden || std::ranges::count(flags, actor, &Flag::actor) > 0) {
            return;
        }
        flags.push_back({{}, root.tenant, root.id, std::string(actor), true, stored_reason});
        writer.tables().flags.add(flags.back());
        const int64_t flaggers = count_open_flaggers(flags);
        emit_about_tag(writer, "tag_flagged", root, actor, JsonObject().add("flags", flaggers));
        if (const int32_t enough = writer.settings().flags_to_hide.value();
            enough > 0 && flaggers >= enough) {
            hide_and_queue(writer, root);
        }
    };
    curate_tag(tenant, tag, Hold::Curate, add_flag, Right::Write);
}

std::vector<QueuedTag> review_queue(Reader& reader, size_t limit) {
    std::map<TagId, Microseconds> flagged;
    for (const FlaggedTag& row : reader.flags.queued()) {
        flagged[row.tag] = row.queued_at;
    }
    std::vector<QueuedTag> queue;
    reader.tags.for_each([&](Tag& tag) {
        if (!tag.merged_into && (tag.state == TagState::Pending || flagged.contains(tag.id))) {
            const Microseconds queued_at = tag.state == TagState::Pending ? tag.created_at : flagged[tag.id];
            queue.push_back({std::move(tag), queued_at});
        }
    });
    std::ranges::stable_sort(queue, {}, &QueuedTag::queued_at);
    queue.resize(std::min(queue.size(), limit));

    for (QueuedTag& queued : queue) {
        queued.items = reader.index.count(carriers_of(reader, queued.tag.id));
        const std::vector<Flag> flags = reader.flags.on(reader.vocabulary.members_of(queued.tag.id));
        queued.flags = count_open_flaggers(flags);
        for (const Flag& flag : flags) {
            if (flag.is_open && flag.reason) {
                queued.reasons.push_back(*flag.reason);
            }
        }
    }
    return queue;
}

}  // namespace tagging
