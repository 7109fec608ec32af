#include "core/block.h"

#include <algorithm>

namespace tagging {
namespace {

constexpr char kBlockFormat = 1;

// A fold rewrites a whole block for one change, so blocks are small. A remainder under the minimum stays
// with the block before it, or else every change to a full block would split it.
constexpr size_t kTargetBytes = 900;
constexpr size_t kMinBytes = 450;

// Runs take no room, so bytes alone would not bound the work of decoding.
constexpr size_t kMaxGroupEntries = 8192;
constexpr size_t kMinRun = 3;

constexpr int64_t kMaxNumber = std::numeric_limits<int32_t>::max();

// After the first number come differences. None can be zero, so zero announces a run of ones.
size_t encode_numbers(std::span<const Entry> entries, size_t room, std::string& out) {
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

void decode_numbers(ByteReader& reader, std::vector<Entry>& entries) {
    const size_t limit = entries.size() + kMaxGroupEntries;
    uint64_t number = reader.varint();
    reader.require(number <= kMaxNumber);
    entries.push_back({static_cast<int64_t>(number)});
    while (!reader.done()) {
        if (const uint64_t step = reader.varint(); step != 0) {
            reader.require(step <= kMaxNumber - number && entries.size() < limit);
            number += step;
            entries.push_back({static_cast<int64_t>(number)});
            continue;
        }
        const uint64_t run = reader.varint();
        reader.require(run <= kMaxNumber - number && run <= limit - entries.size());
        for (const uint64_t last = number + run; number < last;) {
            entries.push_back({static_cast<int64_t>(++number)});
        }
    }
}

size_t encode_pairs(Shape shape, std::span<const Entry> entries, size_t room, std::string& out) {
    put_signed(out, entries.front().major);
    put_signed(out, entries.front().minor);
    size_t done = 1;
    for (; done < entries.size() && out.size() < room; ++done) {
        const Entry& previous = entries[done - 1];
        put_varint(out, wrapping_subtract(entries[done].major, previous.major));
        put_signed(out, wrapping_subtract(entries[done].minor, shape == Shape::Pairs ? previous.minor : 0));
    }
    return done;
}

void decode_pairs(Shape shape, ByteReader& reader, std::vector<Entry>& entries) {
    Entry entry{reader.signed_varint(), reader.signed_varint()};
    entries.push_back(entry);
    while (!reader.done()) {
        const Entry previous = entry;
        entry.major = wrapping_add(previous.major, static_cast<int64_t>(reader.varint()));
        entry.minor = wrapping_add(shape == Shape::Pairs ? previous.minor : 0, reader.signed_varint());
        reader.require(shape == Shape::Pairs ? previous < entry : previous.major < entry.major);
        entries.push_back(entry);
    }
}

void cancel_neighbours(Shape shape, std::vector<Entry>& entries) {
    size_t kept = 0;
    for (const Entry entry : entries) {
        Entry* last = kept > 0 ? &entries[kept - 1] : nullptr;
        if (shape == Shape::Counts && last != nullptr && last->major == entry.major) {
            last->minor = wrapping_add(last->minor, entry.minor);
            kept -= last->minor == 0 ? 1 : 0;
        } else if (shape != Shape::Counts && last != nullptr && *last == entry) {
            --kept;
        } else {
            entries[kept++] = entry;
        }
    }
    entries.resize(kept);
}

}  // namespace

void fail_on_corrupt_index() {
    throw Error(sqlstate::kCorrupt, "the posting index is corrupt", {},
                "tagging.verify() names the tenant, and tagging.rebuild(tenant) makes its index anew.");
}

GroupReader::GroupReader(std::string_view block) : reader_(block, fail_on_corrupt_index) {
    reader_.require(reader_.done() || reader_.byte() == kBlockFormat);
}

void decode(const Group& group, std::vector<Entry>& entries) {
    ByteReader reader(group.encoded, fail_on_corrupt_index);
    if (const Shape shape = shape_of(group.list); shape == Shape::Numbers) {
        decode_numbers(reader, entries);
    } else {
        decode_pairs(shape, reader, entries);
    }
}

void settle(Shape shape, std::vector<Entry>& entries) {
    // Counts of one major add up in any order.
    if (shape == Shape::Counts ? !std::ranges::is_sorted(entries, {}, &Entry::major)
                               : !std::ranges::is_sorted(entries)) {
        std::sort(entries.begin(), entries.end());
    }
    cancel_neighbours(shape, entries);
}

void apply_changes(Shape shape, std::vector<Entry>& entries, std::span<const Entry> changes) {
    if (changes.empty()) {
        return;
    }
    const auto middle = entries.insert(entries.end(), changes.begin(), changes.end());
    std::inplace_merge(entries.begin(), middle, entries.end());
    cancel_neighbours(shape, entries);
}

std::string position_of(std::string_view list, Entry entry) {
    constexpr uint64_t kSignBit = uint64_t{1} << 63;
    std::string position(list);
    put_big_endian(position, static_cast<uint64_t>(entry.major) ^ kSignBit);
    if (shape_of(list) == Shape::Pairs) {
        put_big_endian(position, static_cast<uint64_t>(entry.minor) ^ kSignBit);
    }
    return position;
}

void BlockWriter::add(std::string_view list, std::span<const Entry> entries) {
    const Shape shape = shape_of(list);
    while (!entries.empty()) {
        const auto most = entries.first(std::min(entries.size(), kMaxGroupEntries));
        const size_t room = kTargetBytes - std::min(open_.size(), kTargetBytes);
        encoded_.clear();
        const size_t count = shape == Shape::Numbers ? encode_numbers(most, room, encoded_)
                                                     : encode_pairs(shape, most, room, encoded_);
        append({list, encoded_});
        if (count < entries.size() || open_.size() >= kTargetBytes) {
            cut(position_of(list, entries[count - 1]));
        }
        entries = entries.subspan(count);
    }
}

void BlockWriter::add(const Group& group) {
    if (open_.size() >= kTargetBytes && group.list != last_list_) {
        cut(position_of(last_list_, kLastEntry));
    }
    append(group);
}

void BlockWriter::append(const Group& group) {
    if (open_.empty()) {
        open_.push_back(kBlockFormat);
    }
    put_text(open_, group.list);
    put_text(open_, group.encoded);
    last_list_ = group.list;
}

void BlockWriter::cut(std::string bound) {
    blocks_.push_back({open_, std::move(bound)});
    open_.clear();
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
