#include "core/records/tagging.h"

#include <bit>

namespace tagging {
namespace {

constexpr char kApplicationsFormat = 1;

// Each application starts with a byte that holds its source, its standing and these flags. Time and
// actor are coded against the application before, since one call gives several tags.
constexpr int kStandingShift = 2;
constexpr uint8_t kTwoBits = 3;
constexpr uint8_t kHasConfidence = 1 << 4;
constexpr uint8_t kNewTime = 1 << 5;
constexpr uint8_t kNewActor = 1 << 6;
constexpr uint8_t kNoActor = 1 << 7;

[[noreturn]] void fail_on_corrupt_applications() {
    throw Error(sqlstate::kCorrupt, "the stored tags of an item are corrupt");
}

void pack(const Application& application, const Application& previous, Room& out) {
    const bool new_time = application.added_at != previous.added_at;
    const bool new_actor = application.actor && application.actor != previous.actor;
    out.push_back(static_cast<char>(
        static_cast<int>(application.source) | static_cast<int>(application.standing) << kStandingShift |
        (application.confidence ? kHasConfidence : 0) | (new_time ? kNewTime : 0) |
        (new_actor ? kNewActor : 0) | (application.actor ? 0 : kNoActor)));
    put_varint(out, application.tag);
    if (new_time) {
        put_signed(out, wrapping_subtract(application.added_at, previous.added_at));
    }
    if (new_actor) {
        put_text(out, *application.actor);
    }
    if (application.confidence) {
        put_double(out, *application.confidence);
    }
}

}  // namespace

std::string pack_applications(const std::vector<Application>& applications) {
    constexpr size_t kMaxFixedBytes = 1 + 3 * kMaxVarintBytes + sizeof(double);
    static const Application kBeforeFirst;
    size_t most = sizeof kApplicationsFormat;
    for (const Application& application : applications) {
        most += kMaxFixedBytes + (application.actor ? application.actor->size() : 0);
    }
    std::string packed;
    append_at_most(packed, most, [&](Room& out) {
        out.push_back(kApplicationsFormat);
        const Application* previous = &kBeforeFirst;
        for (const Application& application : applications) {
            pack(application, *std::exchange(previous, &application), out);
        }
    });
    return packed;
}

std::vector<Application> unpack_applications(std::string_view packed) {
    constexpr size_t kUsualCount = 4;
    ByteReader reader(packed, fail_on_corrupt_applications);
    reader.require(reader.byte() == kApplicationsFormat);
    std::vector<Application> applications;
    applications.reserve(kUsualCount);
    for (Application next; !reader.done(); applications.push_back(next)) {
        const uint8_t flags = reader.byte();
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
    return applications;
}

int64_t confidence_bits(double confidence) {
    return confidence > 0 ? std::bit_cast<int64_t>(confidence) : 0;
}

}  // namespace tagging
