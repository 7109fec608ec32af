#include "core/event.h"

namespace tagging {
namespace {

constexpr char kEventsFormat = 1;

// A text is one of these codes, or its length plus kFirstLength and then its bytes.
constexpr uint64_t kNull = 0;
constexpr uint64_t kAsBefore = 1;
constexpr uint64_t kFirstLength = 2;

// A byte after the texts holds the source and these flags.
constexpr uint8_t kSourceBits = 3;
constexpr uint8_t kHasApplication = 1 << 2;
constexpr uint8_t kRestricted = 1 << 3;
constexpr uint8_t kWithConfidence = 1 << 4;

enum EventField : size_t {
    kKind,
    kItem,
    kTag,
    kActor,
    kDetail,
    kName,
    kScope,
    kState,
    kAddedBy,
    kFieldCount
};

[[noreturn]] void fail_on_corrupt_event() {
    throw Error(sqlstate::kCorrupt, "a stored event is corrupt");
}

}  // namespace

void EventPacker::put_field(size_t field, std::optional<std::string_view> text) {
    Place& previous = previous_texts_[field];
    if (!text) {
        put_varint(packed_, kNull);
    } else if (*text == std::string_view(packed_).substr(previous.offset, previous.size)) {
        put_varint(packed_, kAsBefore);
    } else {
        put_varint(packed_, text->size() + kFirstLength);
        previous = {packed_.size(), text->size()};
        packed_.append(*text);
    }
}

void EventPacker::add(const Event& event) {
    static_assert(kFieldCount == kTextFields);
    if (count_++ == 0) {
        packed_.push_back(kEventsFormat);
    }
    put_field(kKind, event.kind);
    put_field(kItem, event.item);
    put_field(kTag, event.tag);
    put_field(kActor, event.actor);
    put_field(kDetail, event.detail);
    if (!event.application) {
        packed_.push_back(0);
        return;
    }
    const ApplicationDetail& detail = *event.application;
    packed_.push_back(static_cast<char>(static_cast<int>(detail.source) | kHasApplication |
                                        (detail.restricted ? kRestricted : 0) |
                                        (detail.confidence ? kWithConfidence : 0)));
    put_varint(packed_, detail.tag_id);
    put_field(kName, detail.name != event.tag ? std::optional(detail.name) : std::nullopt);
    put_field(kScope, detail.scope);
    put_field(kState, detail.state);
    put_field(kAddedBy, detail.added_by);
    put_signed(packed_, wrapping_subtract(detail.added_at, std::exchange(previous_time_, detail.added_at)));
    if (detail.confidence) {
        put_double(packed_, *detail.confidence);
    }
}

void unpack_events(std::string_view packed, const std::function<void(const Event&)>& visit) {
    ByteReader reader(packed, fail_on_corrupt_event);
    reader.require(reader.byte() == kEventsFormat);
    std::array<std::string_view, kFieldCount> previous_texts;
    const auto field = [&](EventField which) -> std::optional<std::string_view> {
        const uint64_t code = reader.varint();
        if (code >= kFirstLength) {
            previous_texts[which] = reader.bytes(code - kFirstLength);
        }
        return code == kNull ? std::nullopt : std::optional(previous_texts[which]);
    };
    Microseconds time = 0;
    while (!reader.done()) {
        Event event{field(kKind).value_or(""), field(kItem), field(kTag), field(kActor), field(kDetail)};
        if (const uint8_t flags = reader.byte(); (flags & kHasApplication) != 0) {
            ApplicationDetail& detail = event.application.emplace();
            detail.source = static_cast<Source>(flags & kSourceBits);
            reader.require(detail.source <= Source::Model);
            detail.restricted = (flags & kRestricted) != 0;
            detail.tag_id = static_cast<TagId>(reader.varint());
            detail.name = field(kName).value_or(event.tag.value_or(""));
            detail.scope = field(kScope).value_or("");
            detail.state = field(kState).value_or("");
            detail.added_by = field(kAddedBy);
            detail.added_at = time = wrapping_add(time, reader.signed_varint());
            if ((flags & kWithConfidence) != 0) {
                detail.confidence = reader.float64();
            }
        }
        visit(event);
    }
}

}  // namespace tagging
