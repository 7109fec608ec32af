// What an import tells its caller: how far it is, which rows were bad, which spellings became one tag.
#pragma once

#include <chrono>

#include "core/base/error.h"
#include "core/base/json.h"

namespace tagging {

struct RowLabel {
    int64_t number;  // from 1, in the order read
    std::optional<std::string_view> tenant;
    std::optional<std::string_view> item;
    std::optional<std::string_view> tag;
};

class ImportReport {
  public:
    explicit ImportReport(bool skip_errors) : skip_errors_(skip_errors) {}

    // Notes the row as skipped, or throws the error again with the row named.
    void reject(const RowLabel& row, const Error& error);

    void note_folded(std::string_view tenant, std::string_view tag, std::vector<std::string_view> spellings);

    void note_read(int64_t rows) { note_progress(rows, "read", {}); }
    void note_written(int64_t rows, int64_t total) { note_progress(rows, "written", total); }

    [[nodiscard]] int64_t skipped() const { return skipped_count_; }
    [[nodiscard]] std::string json();

  private:
    void note_progress(int64_t rows, std::string_view verb, std::optional<int64_t> total);

    bool skip_errors_;
    int64_t skipped_count_ = 0;
    std::vector<std::pair<int64_t, JsonObject>> skipped_;
    int64_t folded_count_ = 0;
    std::vector<JsonObject> folded_;
    int64_t last_step_ = 0;
    std::chrono::steady_clock::time_point next_notice_;
};

}  // namespace tagging
