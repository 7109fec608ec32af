// The tags that an import's rows wrote in several ways, and how likely each is to be two tags in truth.
#pragma once

#include <map>

#include "core/base/json.h"

namespace tagging {

using RowsBySpelling = std::map<std::string_view, int64_t>;

class FoldedTags {
  public:
    explicit FoldedTags(size_t max_listed) : max_listed_(max_listed) {}

    void add(std::string_view tenant, std::string_view tag, const RowsBySpelling& spellings);

    [[nodiscard]] int64_t count() const { return count_; }
    [[nodiscard]] std::vector<JsonObject> riskiest() const;

  private:
    // The rows that differ from the usual spelling in their words or punctuation; then those that differ by
    // more than case.
    using Risk = std::pair<int64_t, int64_t>;

    size_t max_listed_;
    int64_t count_ = 0;
    std::multimap<Risk, JsonObject, std::greater<>> listed_;
};

}  // namespace tagging
