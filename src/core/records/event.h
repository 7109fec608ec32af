// Events, and the packed form in which all those of one write share a row of the outbox.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/records/tagging.h"

namespace tagging {

// The detail of an event about one tagging. These are nearly all events, so it is not stored as JSON.
struct TaggingDetail {
    TagId tag_id = 0;
    std::string_view name;
    std::string_view scope;  // empty for none
    bool restricted = false;
    Source source = Source::User;
    std::string_view state;
    std::optional<std::string_view> added_by;
    Microseconds added_at = 0;
    std::optional<double> confidence;
    std::optional<Microseconds> item_created_at = {};  // if this write has created the item
};

struct Event {
    std::string_view kind;
    std::optional<std::string_view> item = {};
    std::optional<std::string_view> tag = {};
    std::optional<std::string_view> actor = {};
    std::optional<std::string_view> detail = {};  // a JSON object
    std::optional<TaggingDetail> tagging = {};
};

class EventPacker {
  public:
    void add(const Event& event);

    // Starts anew, in the same memory.
    void clear();

    [[nodiscard]] int32_t count() const { return count_; }
    [[nodiscard]] size_t largest() const { return largest_; }  // the bytes of one event
    [[nodiscard]] const std::string& packed() const { return packed_; }

  private:
    static constexpr size_t kParts = 11;

    struct Place {
        size_t offset = 0;
        size_t size = 0;
    };

    std::string packed_;
    int32_t count_ = 0;
    size_t largest_ = 0;
    std::array<std::optional<Place>, kParts> previous_texts_;  // in packed_
    uint8_t previous_flags_ = 0;
    Microseconds previous_time_ = 0;
};

// The events' texts point into `packed`.
void unpack_events(std::string_view packed, const std::function<void(const Event&)>& visit);

}  // namespace tagging
