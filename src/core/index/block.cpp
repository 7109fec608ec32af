#include "core/index/block.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/index/forward_fragment.h"
#include "core/index/text_fragment.h"

namespace tagging {
namespace {

constexpr char kBlockFormat = 2;

// A compaction rewrites a whole block for one change, so blocks are small. A remainder under the minimum
// stays with the block before it, or else every change to a full block would split it.
constexpr size_t kTargetBytes = 900;
constexpr size_t kMinBytes = 450;

// Facets read these by the thousand. Four fill a page of the table.
constexpr size_t kTargetCarriedBytes = 1630;

// Runs take no room, so bytes alone would not bound the work of decoding.
constexpr size_t kMaxFragmentEntries = 8192;
constexpr size_t kMinRun = 3;

constexpr int64_t kMaxNumber = std::numeric_limits<int32_t>::max();

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// After the first number come differences. None can be zero, so zero announces a run of ones.
size_t encode_numbers(std::span<const Entry> entries, size_t room, ByteWriter& out) {
    put_varint(out, entries.front().major);
    size_t done = 1;
    while (done < entries.size() && out.size() < room) {
        size_t run = 0;
        while (done + run < entries.size() &&
               entries[done + run].major == entries[done + run - 1].major + 1) {
            ++run;
        }
        if (run >= kMinRun) {
            put_varint(out, 0);
            put_varint(out, run);
            done += run;
        } else {
            put_varint(out, entries[done].major - entries[done - 1].major);
            ++done;
        }
    }
    return done;
}

// Decodes differences of one or two bytes, as nearly all are, and stops near the end or at anything else.
std::string_view decode_short_steps(std::string_view bytes, uint64_t& number, std::vector<int32_t>& out) {
    constexpr uint64_t kOnes = 0x0101010101010101;
    constexpr uint64_t kHighBits = kOnes << 7;
    constexpr size_t kBatch = 256;
    std::array<int32_t, kBatch + sizeof(uint64_t)> batch;
    size_t count = 0;
    const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
    const uint8_t* end = next + bytes.size();
    uint64_t last = number;
    while (count < kBatch && end - next >= 2) {
        uint64_t word = 0;
        if (static_cast<size_t>(end - next) >= sizeof word) {
            std::memcpy(&word, next, sizeof word);
        }
        if (((word | (word - kOnes)) & kHighBits) == 0) {
#pragma GCC unroll 8
            for (size_t byte = 0; byte < sizeof word; ++byte) {
                batch[count++] = static_cast<int32_t>(last += *next++);
            }
            continue;
        }
        // Without a branch on the length, which could not be predicted.
        const uint32_t is_long = next[0] >> 7;
        const uint32_t high = next[1] & (0 - is_long);
        const uint32_t step = (next[0] & 0x7F) | high << 7;
        if (step == 0 || high >= 0x80) {
            break;
        }
        batch[count++] = static_cast<int32_t>(last += step);
        next += 1 + is_long;
    }
    number = last;
    out.insert(out.end(), batch.begin(), batch.begin() + count);
    return bytes.substr(bytes.size() - (end - next));
}

template <typename Element>
void decode_numbers(ByteReader& reader, std::vector<Element>& out) {
    const size_t limit = out.size() + kMaxFragmentEntries;
    uint64_t number = reader.varint();
    reader.require(number <= kMaxNumber);
    out.push_back(Element{static_cast<int32_t>(number)});
    while (!reader.done()) {
        if (const uint64_t step = reader.varint(); step != 0) {
            reader.require(step <= kMaxNumber - number && out.size() < limit);
            number += step;
            out.push_back(Element{static_cast<int32_t>(number)});
            if constexpr (std::same_as<Element, int32_t>) {
                reader = {decode_short_steps(reader.rest(), number, out), fail_on_corrupt_index};
                reader.require(number <= kMaxNumber && out.size() <= limit);
            }
            continue;
        }
        const uint64_t run = reader.varint();
        reader.require(run <= kMaxNumber - number && run <= limit - out.size());
        for (const uint64_t last = number + run; number < last;) {
            out.push_back(Element{static_cast<int32_t>(++number)});
        }
    }
}

// What the steps from one entry to the next are multiples of. Times in whole seconds take half the room so.
struct Units {
    uint64_t major = 1;
    uint64_t minor = 1;
};

uint64_t major_step(Entry from, Entry to) {
    return static_cast<uint64_t>(wrapping_subtract(to.major, from.major));
}

Units units_of(std::span<const Entry> entries) {
    const auto unit_of = [entries](auto step_between) {
        uint64_t unit = 0;
        for (size_t i = 1; i < entries.size() && unit != 1; ++i) {
            const uint64_t step = step_between(entries[i - 1], entries[i]);
            unit = unit != 0 && step % unit == 0 ? unit : std::gcd(unit, step);
        }
        return unit != 0 && unit < kSignBit ? unit : 1;
    };
    return {unit_of(major_step), unit_of([](Entry from, Entry to) {
                const auto step = static_cast<uint64_t>(wrapping_subtract(to.minor, from.minor));
                return std::min(step, 0 - step);
            })};
}

// After the first entry come the units, if there are more entries, and then their steps. A count is whole.
size_t encode_pairs(Shape shape, std::span<const Entry> entries, size_t room, ByteWriter& out) {
    constexpr size_t kFewestEntryBytes = 2;
    put_signed(out, entries.front().major);
    put_signed(out, entries.front().minor);
    if (entries.size() == 1 || out.size() >= room) {
        return 1;
    }
    entries = entries.first(std::min(entries.size(), room / kFewestEntryBytes + 1));
    const Units units = shape == Shape::Pairs ? units_of(entries) : Units{};
    if (shape == Shape::Pairs) {
        put_varint(out, units.major);
        put_varint(out, units.minor);
    }
    size_t done = 1;
    do {
        const Entry& previous = entries[done - 1];
        put_varint(out, major_step(previous, entries[done]) / units.major);
        put_signed(out, wrapping_subtract(entries[done].minor, shape == Shape::Pairs ? previous.minor : 0) /
                            static_cast<int64_t>(units.minor));
    } while (++done < entries.size() && out.size() < room);
    return done;
}

void decode_pairs(Shape shape, ByteReader& reader, std::vector<Entry>& entries) {
    Entry entry{reader.signed_varint(), reader.signed_varint()};
    entries.push_back(entry);
    const Units units =
        shape == Shape::Pairs && !reader.done() ? Units{reader.varint(), reader.varint()} : Units{};
    while (!reader.done()) {
        const Entry previous = entry;
        entry.major = wrapping_add(previous.major, static_cast<int64_t>(reader.varint() * units.major));
        entry.minor = wrapping_add(shape == Shape::Pairs ? previous.minor : 0,
                                   static_cast<int64_t>(reader.signed_varint() * units.minor));
        reader.require(shape == Shape::Pairs ? previous < entry : previous.major < entry.major);
        entries.push_back(entry);
    }
}

// Encodes at least one entry, and then more until `room` is used up. Returns how many.
size_t encode(Shape shape, std::span<const Entry> entries, size_t room, std::string& out) {
    if (shape == Shape::Carried) {
        return ForwardFragment::encode(entries, room, out);
    }
    if (shape == Shape::Texts) {
        return TextFragment::encode(entries, room, out);
    }
    constexpr size_t kMaxEntryBytes = 2 * kMaxVarintBytes;
    size_t count = 0;
    // The units take no more than an entry.
    append_at_most(out, std::min(room + kMaxEntryBytes, entries.size() * kMaxEntryBytes) + kMaxEntryBytes,
                   [&](ByteWriter& into) {
                       count = shape == Shape::Numbers ? encode_numbers(entries, room, into)
                                                       : encode_pairs(shape, entries, room, into);
                   });
    return count;
}

// True if a list has one entry for a major, into whose minor changes are combined.
bool has_values(Shape shape) {
    return shape == Shape::Counts || shape == Shape::Texts;
}

bool is_settled(Shape shape, std::span<const Entry> entries) {
    if (has_values(shape)) {
        return std::ranges::adjacent_find(entries, std::greater_equal(), &Entry::major) == entries.end() &&
               std::ranges::find(entries, 0, &Entry::minor) == entries.end();
    }
    return std::ranges::adjacent_find(entries, [](const Entry& left, const Entry& right) {
               return left.major >= right.major && (left.major > right.major || left.minor >= right.minor);
           }) == entries.end();
}

// Adds up counts without sorting them, if their majors are close enough together for that to be quicker.
std::optional<size_t> try_to_add_up(std::span<Entry> entries) {
    constexpr uint64_t kMaxMajorsPerEntry = 32;
    uint64_t highest = 0;
    for (const Entry& entry : entries) {
        highest = std::max(highest, static_cast<uint64_t>(entry.major));
    }
    if (highest / kMaxMajorsPerEntry >= entries.size()) {
        return std::nullopt;
    }
    std::vector<int64_t> sums(highest + 1);
    for (const Entry& entry : entries) {
        sums[entry.major] = wrapping_add(sums[entry.major], entry.minor);
    }
    size_t kept = 0;
    for (size_t major = 0; major <= highest && kept < entries.size(); ++major) {
        entries[kept] = {static_cast<int64_t>(major), sums[major]};
        kept += sums[major] != 0 ? 1 : 0;
    }
    return kept;
}

// Returns how many are left.
size_t cancel_neighbours(Shape shape, std::span<Entry> entries) {
    size_t kept = 0;
    for (const Entry entry : entries) {
        Entry* last = kept > 0 ? &entries[kept - 1] : nullptr;
        if (has_values(shape) && last != nullptr && last->major == entry.major) {
            last->minor =
                shape == Shape::Texts ? last->minor ^ entry.minor : wrapping_add(last->minor, entry.minor);
            kept -= last->minor == 0 ? 1 : 0;
        } else if (!has_values(shape) && last != nullptr && *last == entry) {
            --kept;
        } else {
            entries[kept++] = entry;
        }
    }
    return kept;
}

}  // namespace

void fail_on_corrupt_index() {
    throw Error(sqlstate::kCorrupt, "the posting index is corrupt", {},
                "tagging.verify() names the tenant, and tagging.rebuild(tenant) makes its index anew.");
}

FragmentReader::FragmentReader(std::string_view block) : reader_(block, fail_on_corrupt_index) {
    reader_.require(reader_.done() || reader_.byte() == kBlockFormat);
}

[[gnu::flatten]] void decode(const Fragment& fragment, std::vector<Entry>& entries) {
    ByteReader reader(fragment.encoded, fail_on_corrupt_index);
    if (const Shape shape = shape_of(fragment.list); shape == Shape::Numbers) {
        decode_numbers(reader, entries);
    } else if (shape == Shape::Carried) {
        ForwardFragment(fragment.encoded).decode(entries);
    } else if (shape == Shape::Texts) {
        TextFragment(fragment.encoded).decode(entries);
    } else {
        decode_pairs(shape, reader, entries);
    }
}

[[gnu::flatten]] void decode(const Fragment& fragment, std::vector<int32_t>& numbers) {
    ByteReader reader(fragment.encoded, fail_on_corrupt_index);
    // A number mostly takes a byte.
    if (numbers.capacity() < numbers.size() + fragment.encoded.size()) {
        numbers.reserve(2 * numbers.size() + fragment.encoded.size());
    }
    decode_numbers(reader, numbers);
}

[[gnu::flatten]] size_t add_counts(const Fragment& fragment, std::vector<int32_t>& sums) {
    constexpr size_t kFewestSums = 512;
    ByteReader reader(fragment.encoded, fail_on_corrupt_index);
    size_t count = 1;
    for (auto major = static_cast<uint64_t>(reader.signed_varint());; major += reader.varint(), ++count) {
        if (major >= sums.size()) [[unlikely]] {
            reader.require(major <= kMaxNumber);
            sums.resize(std::max(kFewestSums, major + major / 4));
        }
        sums[major] = static_cast<int32_t>(wrapping_add(sums[major], reader.signed_varint()));
        if (reader.done()) {
            return count;
        }
    }
}

int64_t first_major_of(const Fragment& fragment) {
    ByteReader reader(fragment.encoded, fail_on_corrupt_index);
    const Shape shape = shape_of(fragment.list);
    if (shape == Shape::Pairs || shape == Shape::Counts) {
        return reader.signed_varint();
    }
    return static_cast<int64_t>(reader.varint() << (shape == Shape::Texts ? TextFragment::kWordBits : 0));
}

std::span<Entry> settled(Shape shape, std::span<Entry> entries) {
    if (is_settled(shape, entries)) {
        return entries;
    }
    if (const auto kept = shape == Shape::Counts ? try_to_add_up(entries) : std::nullopt) {
        return entries.first(*kept);
    }
    std::sort(entries.begin(), entries.end());
    return entries.first(cancel_neighbours(shape, entries));
}

void settle(Shape shape, std::vector<Entry>& entries) {
    entries.resize(settled(shape, entries).size());
}

void apply_changes(Shape shape, std::vector<Entry>& entries, std::span<const Entry> changes) {
    if (changes.empty()) {
        return;
    }
    const auto middle = entries.insert(entries.end(), changes.begin(), changes.end());
    std::inplace_merge(entries.begin(), middle, entries.end());
    entries.resize(cancel_neighbours(shape, entries));
}

void flip_numbers(std::vector<int32_t>& numbers, std::vector<int32_t>& flips) {
    if (flips.empty()) {
        return;
    }
    std::ranges::sort(flips);
    const auto first = std::ranges::lower_bound(numbers, flips.front()) - numbers.begin();
    const auto middle = numbers.insert(numbers.end(), flips.begin(), flips.end());
    std::inplace_merge(numbers.begin() + first, middle, numbers.end());
    auto kept = numbers.begin() + first;
    for (auto next = kept; next != numbers.end(); ++next) {
        if (next + 1 != numbers.end() && next[1] == *next) {
            ++next;
        } else {
            *kept++ = *next;
        }
    }
    numbers.erase(kept, numbers.end());
}

// All of a text has one position, so that it is never split between blocks.
std::string position_of(std::string_view list, Entry entry) {
    const Shape shape = shape_of(list);
    std::string position(list);
    const auto put_number = [&](int64_t number) {
        put_big_endian(position, static_cast<uint32_t>(std::clamp<int64_t>(number, 0, UINT32_MAX)));
    };
    if (shape == Shape::Pairs) {
        put_big_endian(position, static_cast<uint64_t>(entry.major) ^ kSignBit);
        put_big_endian(position, static_cast<uint64_t>(entry.minor) ^ kSignBit);
    } else {
        put_number(shape == Shape::Texts ? entry.major >> TextFragment::kWordBits : entry.major);
    }
    if (shape == Shape::Carried) {
        put_number(entry.minor);
    }
    return position;
}

int64_t item_in(std::string_view position, std::string_view list) {
    return big_endian_at<uint32_t>(position, list.size());
}

void BlockWriter::add(std::string_view list, std::span<const Entry> entries) {
    const Shape shape = shape_of(list);
    const size_t target = shape == Shape::Carried ? kTargetCarriedBytes : kTargetBytes;
    while (!entries.empty()) {
        // A text must stay in one block.
        const auto most =
            shape == Shape::Texts ? entries : entries.first(std::min(entries.size(), kMaxFragmentEntries));
        encoded_.clear();
        const size_t count = encode(shape, most, target - std::min(open_.size(), target), encoded_);
        append({list, encoded_});
        if (count == kMaxFragmentEntries || open_.size() >= target) {
            cut(position_of(list, entries[count - 1]));
        }
        entries = entries.subspan(count);
    }
}

void BlockWriter::add(const Fragment& fragment) {
    if (open_.size() >= kTargetBytes && fragment.list != last_list_) {
        cut(position_of(last_list_, kLastEntry));
    }
    append(fragment);
}

void BlockWriter::append(const Fragment& fragment) {
    const bool is_first = open_.empty();
    append_at_most(open_, 2 * kMaxVarintBytes + fragment.list.size() + fragment.encoded.size(),
                   [&](ByteWriter& out) {
                       if (is_first) {
                           out.push_back(kBlockFormat);
                       }
                       put_text(out, fragment.list);
                       put_text(out, fragment.encoded);
                   });
    last_list_ = fragment.list;
}

void BlockWriter::cut(std::string bound) {
    blocks_.push_back({open_, std::move(bound)});
    open_.clear();
}

bool BlockWriter::fills_less_than(double share) const {
    return blocks_.empty() && static_cast<double>(open_.size()) < share * kTargetBytes;
}

std::vector<Block> BlockWriter::finish() {
    if (open_.size() >= kMinBytes || (blocks_.empty() && !open_.empty())) {
        cut({});
    } else if (!open_.empty()) {
        blocks_.back().bytes.append(open_, sizeof kBlockFormat);
        open_.clear();
    }
    if (!blocks_.empty()) {
        blocks_.back().bound = kLastPosition;
    }
    return std::exchange(blocks_, {});
}

}  // namespace tagging
