#include "core/records/event.h"

namespace tagging {
namespace {

constexpr char kEventsFormat = 1;

// An event starts with a varint that has a bit for each part that differs from the event before. Those parts
// follow, and for a tagging its tag, its confidence and a new item's time. The parts that change most have
// the low bits.
enum EventPart : size_t {
    kItem,
    kTag,
    kScope,
    kName,  // null if it is the tag
    kActor,
    kAddedBy,
    kTime,  // as a difference
    kKind,
    kDetail,
    kState,
    kFlags,
    kPartCount
};

constexpr std::array kTextParts = {kItem, kTag, kScope, kName, kActor, kAddedBy, kKind, kDetail, kState};

// By part. A text is its length plus one, or zero for null, and then its bytes.
using EventTexts = std::array<std::optional<std::string_view>, kPartCount>;

// The flags hold the source and these.
constexpr uint8_t kSourceBits = 3;
constexpr uint8_t kHasTagging = 1 << 2;
constexpr uint8_t kRestricted = 1 << 3;
constexpr uint8_t kWithConfidence = 1 << 4;
constexpr uint8_t kOfNewItem = 1 << 5;

[[noreturn]] void fail_on_corrupt_event() {
    throw Error(sqlstate::kCorrupt, "a stored event is corrupt");
}

constexpr uint64_t bit_for(EventPart part) {
    return uint64_t{1} << part;
}

uint8_t flags_of(const TaggingDetail& detail) {
    return static_cast<int>(detail.source) | kHasTagging | (detail.restricted ? kRestricted : 0) |
           (detail.confidence ? kWithConfidence : 0) | (detail.item_created_at ? kOfNewItem : 0);
}

// Calls `visit` with each text part that the event has, in the order stored.
void visit_texts(const Event& event, auto visit) {
    using Text = std::optional<std::string_view>;
    const TaggingDetail* detail = event.tagging ? &*event.tagging : nullptr;
    visit(kItem, event.item);
    visit(kTag, event.tag);
    if (detail != nullptr) {
        visit(kScope, Text(detail->scope));
        visit(kName, event.tag && same_text(detail->name, *event.tag) ? Text() : Text(detail->name));
    }
    visit(kActor, event.actor);
    if (detail != nullptr) {
        visit(kAddedBy, detail->added_by);
    }
    visit(kKind, Text(event.kind));
    visit(kDetail, event.detail);
    if (detail != nullptr) {
        visit(kState, Text(detail->state));
    }
}

}  // namespace

[[gnu::flatten]] void EventPacker::add(const Event& event) {
    static_assert(kPartCount == kParts);
    const TaggingDetail* detail = event.tagging ? &*event.tagging : nullptr;
    const uint8_t flags = detail != nullptr ? flags_of(*detail) : 0;
    const Microseconds time = detail != nullptr ? detail->added_at : previous_time_;
    uint64_t changed =
        (flags != previous_flags_ ? bit_for(kFlags) : 0) | (time != previous_time_ ? bit_for(kTime) : 0);
    size_t most = 6 * kMaxVarintBytes;
    visit_texts(event, [&](EventPart part, const std::optional<std::string_view>& text) {
        const std::optional<Place>& before = previous_texts_[part];
        if (text && before ? !same_text(*text, {&packed_[before->offset], before->size}) : text || before) {
            changed |= bit_for(part);
            most += kMaxVarintBytes + (text ? text->size() : 0);
        }
    });

    const size_t start = packed_.size();
    append_at_most(packed_, most, [&](ByteWriter& out) {
        if (count_++ == 0) {
            out.push_back(kEventsFormat);
        }
        put_varint(out, changed);
        visit_texts(event, [&](EventPart part, const std::optional<std::string_view>& text) {
            if ((changed & bit_for(part)) != 0) {
                put_varint(out, text ? text->size() + 1 : 0);
                previous_texts_[part].reset();
                if (text) {
                    previous_texts_[part].emplace(Place{start + out.size(), text->size()});
                    out.append(*text);
                }
            }
        });
        if (flags != previous_flags_) {
            out.push_back(static_cast<char>(previous_flags_ = flags));
        }
        if (time != previous_time_) {
            put_signed(out, wrapping_subtract(time, std::exchange(previous_time_, time)));
        }
        if (detail != nullptr) {
            put_varint(out, static_cast<uint32_t>(detail->tag_id));
            if (detail->confidence) {
                put_double(out, *detail->confidence);
            }
            if (detail->item_created_at) {
                put_signed(out, wrapping_subtract(*detail->item_created_at, time));
            }
        }
    });
    largest_ = std::max(largest_, packed_.size() - start);
}

void EventPacker::clear() {
    std::string memory = std::move(packed_);
    memory.clear();
    *this = {};
    packed_ = std::move(memory);
}

void unpack_events(std::string_view packed, const std::function<void(const Event&)>& visit) {
    ByteReader reader(packed, fail_on_corrupt_event);
    reader.require(reader.byte() == kEventsFormat);
    EventTexts texts;
    uint8_t flags = 0;
    Microseconds time = 0;
    while (!reader.done()) {
        const uint64_t changed = reader.varint();
        reader.require(changed < bit_for(kPartCount));
        for (const EventPart part : kTextParts) {
            if ((changed & bit_for(part)) != 0) {
                const uint64_t code = reader.varint();
                texts[part] = code > 0 ? std::optional(reader.bytes(code - 1)) : std::nullopt;
            }
        }
        flags = (changed & bit_for(kFlags)) != 0 ? reader.byte() : flags;
        time = (changed & bit_for(kTime)) != 0 ? wrapping_add(time, reader.signed_varint()) : time;

        Event event{texts[kKind].value_or(""), texts[kItem], texts[kTag], texts[kActor], texts[kDetail]};
        if ((flags & kHasTagging) != 0) {
            TaggingDetail& detail = event.tagging.emplace();
            detail.source = static_cast<Source>(flags & kSourceBits);
            reader.require(detail.source <= Source::Model);
            detail.restricted = (flags & kRestricted) != 0;
            detail.tag_id = static_cast<TagId>(reader.varint());
            detail.name = texts[kName].value_or(event.tag.value_or(""));
            detail.scope = texts[kScope].value_or("");
            detail.state = texts[kState].value_or("");
            detail.added_by = texts[kAddedBy];
            detail.added_at = time;
            if ((flags & kWithConfidence) != 0) {
                detail.confidence = reader.float64();
            }
            if ((flags & kOfNewItem) != 0) {
                detail.item_created_at = wrapping_add(time, reader.signed_varint());
            }
        }
        visit(event);
    }
}

}  // namespace tagging
