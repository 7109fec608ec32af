// Sorts any number of records in a fixed amount of memory, with a temporary file for the rest.
//
// The server's tuplesort decides by a key's first eight bytes or else calls a function, and our keys mostly
// start alike. This goes on eight bytes at a time.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pg/bridge.h"

extern "C" {
#include <storage/buffile.h>
}

namespace tagging::pg {

// maintenance_work_mem
size_t maintenance_bytes();

// Keys sort by their bytes. Equal ones, and those that differ only by NULs at the end, come in any order.
class Sorter {
  public:
    struct Record {
        std::string_view key;
        std::string_view value;
    };

    // The current memory context must outlive it.
    explicit Sorter(size_t max_bytes) : max_bytes_(max_bytes) {}

    void add(std::string_view key, std::string_view value);

    // Goes to the first record, as often as needed. Nothing may be added afterwards.
    void rewind();
    [[nodiscard]] bool done() const { return file_ != nullptr ? readers_.empty() : next_ == entries_.size(); }
    // Valid until the next move.
    [[nodiscard]] Record current() const;
    void advance();

    // Must be called unless an exception is on its way.
    void close();

  private:
    struct Entry {
        uint64_t word;  // the part of the key that is being sorted by
        const char* record;
    };

    struct Position {
        int segment = 0;
        off_t offset = 0;
    };

    // Sorted records in the file, in chunks.
    struct Run {
        Position start;
        size_t chunks = 0;
    };

    struct RunReader {
        Run unread;
        std::vector<char> chunk = {};
        size_t used = 0;
        Record record = {};
    };

    static void sort_entries(std::span<Entry> entries, size_t equal_bytes);
    void spill();
    void write(Record record, Run& run);
    void write_chunk(Run& run);
    void seek(Position position);
    bool read_next(RunReader& reader);
    void start_merge(std::span<const Run> runs);

    size_t max_bytes_;
    MemoryContext context_ = CurrentMemoryContext;
    bool sorted_ = false;

    std::vector<std::vector<char>> blocks_;  // of the records in memory
    size_t block_bytes_ = 0;
    std::vector<Entry> entries_;
    size_t next_ = 0;

    BufFile* file_ = nullptr;
    Position end_;
    std::vector<char> unwritten_;
    std::vector<Run> runs_;
    std::vector<std::unique_ptr<RunReader>> readers_;  // a heap, with the least record first
};

}  // namespace tagging::pg
