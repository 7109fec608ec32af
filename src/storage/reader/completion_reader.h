// Finding the tags whose completions may fit a typed text.
#pragma once

#include "storage/index/completions.h"
#include "storage/reader/list_reader.h"

namespace tagging {

class CompletionReader {
  public:
    using Visit = std::function<void(const StoredCompletion&)>;

    explicit CompletionReader(ListReader& lists) : lists_(lists) {}

    // Visits those that start with a key. If it stops after `max_blocks`, it returns a text
    // before which it has left none out. It does not stop among those that equal the key.
    std::optional<std::string> starting_with(std::string_view key, const Visit& visit,
                                             size_t max_blocks = SIZE_MAX);

    // Visits those that start one typo from a key, and some others.
    void near(std::string_view key, Extent extent, const Visit& visit);

    // For a short text: visits at least the tags that it fits as Fit::Start. Those that it may also fit as
    // Fit::Word come with that.
    using VisitTags = std::function<void(std::span<const Entry>, Fit)>;
    void for_each_tag_of_short(std::string_view typed, const VisitTags& visit);

  private:
    ListReader& lists_;
};

}  // namespace tagging
