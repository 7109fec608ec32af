#include "core/records/tagging.h"

#include <bit>
#include <charconv>

namespace tagging {
namespace {

constexpr char kTaggingsFormat = 1;

// Each tagging starts with a byte that holds its source, its standing and these flags. Time and
// actor are coded against the tagging before, since one call gives several tags.
constexpr int kStandingShift = 2;
constexpr uint8_t kTwoBits = 3;
constexpr uint8_t kHasConfidence = 1 << 4;
constexpr uint8_t kNewTime = 1 << 5;
constexpr uint8_t kNewActor = 1 << 6;
constexpr uint8_t kNoActor = 1 << 7;

// One of these may come before that byte. They hold a source that does not exist.
constexpr uint8_t kSpellingFollows = 0x03;
constexpr uint8_t kTypedAsSlug = 0x07;

[[noreturn]] void fail_on_corrupt_taggings() {
    throw Error(sqlstate::kCorrupt, "the stored tags of an item are corrupt");
}

void pack(const Tagging& tagging, const Tagging& previous, ByteWriter& out) {
    if (tagging.spelling && tagging.spelling->empty()) {
        out.push_back(kTypedAsSlug);
    } else if (tagging.spelling) {
        out.push_back(kSpellingFollows);
        put_text(out, *tagging.spelling);
    }
    const bool new_time = tagging.added_at != previous.added_at;
    const bool new_actor = tagging.actor && tagging.actor != previous.actor;
    out.push_back(static_cast<char>(static_cast<int>(tagging.source) |
                                    static_cast<int>(tagging.standing) << kStandingShift |
                                    (tagging.confidence ? kHasConfidence : 0) | (new_time ? kNewTime : 0) |
                                    (new_actor ? kNewActor : 0) | (tagging.actor ? 0 : kNoActor)));
    put_varint(out, tagging.tag);
    if (new_time) {
        put_signed(out, wrapping_subtract(tagging.added_at, previous.added_at));
    }
    if (new_actor) {
        put_text(out, *tagging.actor);
    }
    if (tagging.confidence) {
        put_double(out, *tagging.confidence);
    }
}

}  // namespace

std::string pack_taggings(const std::vector<Tagging>& taggings) {
    constexpr size_t kMaxFixedBytes = 2 + 4 * kMaxVarintBytes + sizeof(double);
    static const Tagging kBeforeFirst;
    size_t most = sizeof kTaggingsFormat;
    for (const Tagging& tagging : taggings) {
        most += kMaxFixedBytes + (tagging.actor ? tagging.actor->size() : 0) +
                (tagging.spelling ? tagging.spelling->size() : 0);
    }
    std::string packed;
    append_at_most(packed, most, [&](ByteWriter& out) {
        out.push_back(kTaggingsFormat);
        const Tagging* previous = &kBeforeFirst;
        for (const Tagging& tagging : taggings) {
            pack(tagging, *std::exchange(previous, &tagging), out);
        }
    });
    return packed;
}

std::vector<Tagging> unpack_taggings(std::string_view packed) {
    std::vector<Tagging> taggings;
    unpack_taggings(packed, taggings);
    return taggings;
}

void unpack_taggings(std::string_view packed, std::vector<Tagging>& taggings) {
    constexpr size_t kUsualCount = 4;
    ByteReader reader(packed, fail_on_corrupt_taggings);
    reader.require(reader.byte() == kTaggingsFormat);
    taggings.clear();
    taggings.reserve(kUsualCount);
    for (Tagging next; !reader.done(); taggings.push_back(next)) {
        uint8_t flags = reader.byte();
        next.spelling.reset();
        if (flags == kSpellingFollows || flags == kTypedAsSlug) {
            next.spelling = flags == kSpellingFollows ? reader.text() : "";
            flags = reader.byte();
        }
        const uint64_t tag = reader.varint();
        next.tag = static_cast<TagId>(tag);
        next.source = static_cast<Source>(flags & kTwoBits);
        next.standing = static_cast<Standing>(flags >> kStandingShift & kTwoBits);
        reader.require(tag <= std::numeric_limits<TagId>::max() && next.source <= Source::Model &&
                       next.standing <= Standing::Rejected);
        if ((flags & kNewTime) != 0) {
            next.added_at = wrapping_add(next.added_at, reader.signed_varint());
        }
        if ((flags & kNewActor) != 0) {
            next.actor = reader.text();
        } else if ((flags & kNoActor) != 0) {
            next.actor.reset();
        }
        next.confidence.reset();
        if ((flags & kHasConfidence) != 0) {
            next.confidence = reader.float64();
        }
    }
}

double as_written(double confidence) {
    const auto real = static_cast<float>(confidence);
    if (static_cast<double>(real) == confidence) {
        std::array<char, 32> shortest{};
        std::from_chars(shortest.data(), std::to_chars(shortest.data(), &shortest.back(), real).ptr,
                        confidence);
    }
    return confidence;
}

int64_t confidence_bits(double confidence) {
    return confidence > 0 ? std::bit_cast<int64_t>(confidence) : 0;
}

}  // namespace tagging
