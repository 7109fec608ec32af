#include "pg/sorter.h"

#include <algorithm>

#include "core/base/bytes.h"

namespace tagging::pg {
namespace {

constexpr size_t kChunkBytes = 16384;

// A record is these, its key and its value.
struct RecordSizes {
    uint32_t key;
    uint32_t value;
};

size_t stored_size(Sorter::Record record) {
    return sizeof(RecordSizes) + record.key.size() + record.value.size();
}

void put_record(std::vector<char>& out, Sorter::Record record) {
    const RecordSizes sizes{static_cast<uint32_t>(record.key.size()),
                            static_cast<uint32_t>(record.value.size())};
    for (const std::string_view part :
         {{reinterpret_cast<const char*>(&sizes), sizeof sizes}, record.key, record.value}) {
        out.insert(out.end(), part.begin(), part.end());
    }
}

Sorter::Record record_at(const char* start) {
    RecordSizes sizes{};
    std::memcpy(&sizes, start, sizeof sizes);
    const char* key = start + sizeof sizes;
    return {{key, sizes.key}, {key + sizes.key, sizes.value}};
}

void read_exactly(BufFile* file, void* into, size_t size) {
    if (call([&] { return BufFileRead(file, into, size); }) != size) {
        throw Error(sqlstate::kInternal, "could not read a sort's temporary file");
    }
}

constexpr auto kHasLaterRecord = [](const auto& left, const auto& right) {
    return left->record.key > right->record.key;
};

}  // namespace

size_t maintenance_bytes() {
    return static_cast<size_t>(maintenance_work_mem) * 1024;
}

void Sorter::add(std::string_view key, std::string_view value) {
    if (block_bytes_ + entries_.capacity() * sizeof(Entry) > max_bytes_) {
        spill();
    }
    const size_t size = stored_size({key, value});
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < size) {
        blocks_.emplace_back().reserve(std::max(size, kChunkBytes));
        block_bytes_ += blocks_.back().capacity();
    }
    std::vector<char>& block = blocks_.back();
    entries_.push_back({0, block.data() + block.size()});
    put_record(block, {key, value});
}

void Sorter::sort_entries(std::span<Entry> entries, size_t equal_bytes) {
    check_for_interrupts();
    size_t longest = 0;
    for (Entry& entry : entries) {
        const std::string_view key = record_at(entry.record).key;
        entry.word = sortable_start_of(key.substr(std::min(equal_bytes, key.size())));
        longest = std::max(longest, key.size());
    }
    if (!std::ranges::is_sorted(entries, {}, &Entry::word)) {
        std::ranges::sort(entries, [](const Entry& left, const Entry& right) {
            check_for_interrupts();
            return left.word < right.word;
        });
    }
    equal_bytes += sizeof(Entry::word);
    for (auto first = entries.begin(), end = first; first != entries.end() && longest > equal_bytes;
         first = end) {
        end = std::find_if(first, entries.end(), [&](const Entry& one) { return one.word != first->word; });
        if (end - first > 1) {
            sort_entries({first, end}, equal_bytes);
        }
    }
}

void Sorter::spill() {
    if (file_ == nullptr) {
        call([&] {
            MemoryContext outer = MemoryContextSwitchTo(context_);
            file_ = BufFileCreateTemp(false);
            MemoryContextSwitchTo(outer);
        });
    }
    sort_entries(entries_, 0);
    Run& run = runs_.emplace_back(Run{end_});
    for (const Entry& entry : entries_) {
        write(record_at(entry.record), run);
    }
    write_chunk(run);
    entries_ = std::vector<Entry>();
    blocks_.clear();
    block_bytes_ = 0;
}

void Sorter::write(Record record, Run& run) {
    if (unwritten_.size() + stored_size(record) > kChunkBytes) {
        write_chunk(run);
    }
    put_record(unwritten_, record);
}

void Sorter::write_chunk(Run& run) {
    size_t size = unwritten_.size();
    if (size == 0) {
        return;
    }
    seek(end_);
    call([&] {
        BufFileWrite(file_, &size, sizeof size);
        BufFileWrite(file_, unwritten_.data(), size);
        BufFileTell(file_, &end_.segment, &end_.offset);
    });
    unwritten_.clear();
    ++run.chunks;
}

void Sorter::seek(Position position) {
    check_for_interrupts();
    if (call([&] { return BufFileSeek(file_, position.segment, position.offset, SEEK_SET); }) != 0) {
        throw Error(sqlstate::kInternal, "could not seek in a sort's temporary file");
    }
}

// Returns false at the end of the run.
bool Sorter::read_next(RunReader& reader) {
    if (reader.used == reader.chunk.size()) {
        if (reader.unread.chunks == 0) {
            return false;
        }
        Position& position = reader.unread.start;
        size_t size = 0;
        seek(position);
        read_exactly(file_, &size, sizeof size);
        reader.chunk = std::vector<char>(size);
        read_exactly(file_, reader.chunk.data(), size);
        BufFileTell(file_, &position.segment, &position.offset);
        reader.used = 0;
        --reader.unread.chunks;
    }
    reader.record = record_at(reader.chunk.data() + reader.used);
    reader.used += stored_size(reader.record);
    return true;
}

void Sorter::start_merge(std::span<const Run> runs) {
    readers_.clear();
    for (const Run& run : runs) {
        if (auto reader = std::make_unique<RunReader>(RunReader{run}); read_next(*reader)) {
            readers_.push_back(std::move(reader));
        }
    }
    std::ranges::make_heap(readers_, kHasLaterRecord);
}

void Sorter::rewind() {
    if (!std::exchange(sorted_, true)) {
        file_ != nullptr ? spill() : sort_entries(entries_, 0);
    }
    const size_t most_runs = std::max<size_t>(max_bytes_ / kChunkBytes, 2);
    while (runs_.size() > most_runs) {
        Run merged{end_};
        for (start_merge(std::span(runs_).first(most_runs)); !done(); advance()) {
            write(current(), merged);
        }
        write_chunk(merged);
        runs_.erase(runs_.begin(), runs_.begin() + static_cast<ptrdiff_t>(most_runs));
        runs_.push_back(merged);
    }
    start_merge(runs_);
    next_ = 0;
}

Sorter::Record Sorter::current() const {
    return file_ != nullptr ? readers_.front()->record : record_at(entries_[next_].record);
}

void Sorter::advance() {
    check_for_interrupts();
    if (file_ == nullptr) {
        ++next_;
        return;
    }
    std::ranges::pop_heap(readers_, kHasLaterRecord);
    if (read_next(*readers_.back())) {
        std::ranges::push_heap(readers_, kHasLaterRecord);
    } else {
        readers_.pop_back();
    }
}

void Sorter::close() {
    if (file_ != nullptr) {
        call([&] { BufFileClose(file_); });
    }
    *this = Sorter(max_bytes_);
}

}  // namespace tagging::pg
