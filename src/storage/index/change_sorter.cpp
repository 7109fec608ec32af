#include "storage/index/change_sorter.h"

namespace tagging {
namespace {

// Whoever makes many changes has sorts of its own.
constexpr size_t kSharesOfMemory = 4;

constexpr size_t kMaxUnsortedBlocks = 64;
constexpr size_t kEntriesInPart = size_t{1} << 17;

}  // namespace

ChangeSorter::ChangeSorter()
    : changes_(pg::maintenance_bytes() / kSharesOfMemory,
               [this](std::string block) { add(std::move(block)); }),
      fragments_(pg::maintenance_bytes() / kSharesOfMemory) {}

void ChangeSorter::add(std::string block) {
    unsorted_.push_back(std::move(block));
    if (++count_ > kMaxUnsortedBlocks) {
        sort_blocks();
    }
}

size_t ChangeSorter::count_blocks() {
    changes_.flush();
    return count_;
}

// A fragment sorts by its list and then by where it starts.
void ChangeSorter::sort_blocks() {
    std::string key;
    for (const std::string& block : unsorted_) {
        FragmentReader reader(block);
        for (Fragment fragment; reader.next(fragment);) {
            key = fragment.list;
            put_big_endian(key, static_cast<uint64_t>(first_major_of(fragment)) ^ (uint64_t{1} << 63));
            fragments_.add(key, fragment.encoded);
        }
    }
    unsorted_.clear();
}

void ChangeSorter::take_blocks(const std::function<void(std::string_view)>& visit) {
    if (count_blocks() <= kMaxUnsortedBlocks) {
        std::ranges::for_each(std::exchange(unsorted_, {}), visit);
        count_ = 0;
        return;
    }
    BlockWriter writer;
    const auto finish = [&] {
        for (const Block& block : writer.finish()) {
            visit(block.bytes);
        }
    };
    take_lists([&](std::string_view list, std::span<const Entry> changes) {
        writer.add(list, changes);
        if (writer.full_blocks() > kMaxUnsortedBlocks) {
            finish();
        }
    });
    finish();
}

void ChangeSorter::take_lists(const std::function<void(std::string_view, std::span<const Entry>)>& visit) {
    changes_.flush();
    sort_blocks();
    std::string list;
    std::vector<Entry> entries;
    size_t next_part = kEntriesInPart;
    // No later fragment can change what comes before the start of the next one.
    const auto visit_before = [&](std::optional<int64_t> major) {
        settle(shape_of(list), entries);
        const auto end = major ? std::ranges::lower_bound(entries, *major, {}, &Entry::major) : entries.end();
        if (end != entries.begin()) {
            visit(list, {entries.begin(), end});
        }
        entries.erase(entries.begin(), end);
        next_part = 2 * entries.size() + kEntriesInPart;
    };
    for (fragments_.rewind(); !fragments_.done(); fragments_.advance()) {
        const auto [key, encoded] = fragments_.current();
        const Fragment fragment{key.substr(0, key.size() - sizeof(uint64_t)), encoded};
        if (fragment.list != list) {
            if (!entries.empty()) {
                visit_before(std::nullopt);
            }
            list = fragment.list;
        } else if (entries.size() >= next_part) {
            visit_before(first_major_of(fragment));
        }
        decode(fragment, entries);
    }
    if (!entries.empty()) {
        visit_before(std::nullopt);
    }
    fragments_.close();
    count_ = 0;
}

}  // namespace tagging
