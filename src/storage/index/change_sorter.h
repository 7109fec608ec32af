// Changes to the index on their way to the log or the blocks, in bounded memory.
#pragma once

#include "core/index/changes.h"
#include "pg/sorter.h"

namespace tagging {

class ChangeSorter {
  public:
    ChangeSorter();
    ChangeSorter(const ChangeSorter&) = delete;

    Changes& changes() { return changes_; }
    void add(std::string block);

    // How many blocks it holds, changes() included.
    size_t count_blocks();

    // These two leave it empty.
    void take_blocks(const std::function<void(std::string_view block)>& visit);

    // Visits the lists in order, each with its settled changes. A long list comes in several ascending parts.
    void take_lists(const std::function<void(std::string_view list, std::span<const Entry>)>& visit);

    // For one whose contents are not taken after all.
    void discard() { fragments_.close(); }

  private:
    void sort_blocks();

    Changes changes_;
    std::vector<std::string> unsorted_;
    size_t count_ = 0;
    pg::Sorter fragments_;
};

}  // namespace tagging
