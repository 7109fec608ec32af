// What an import tells its caller: how far it is, which rows were bad, which spellings became one tag.
#pragma once

#include <chrono>
#include <map>

#include "core/base/json.h"
#include "service/import/folded_tags.h"
#include "service/import/import.h"
#include "service/import/import_row.h"

namespace tagging {

struct RowLabel {
    int64_t number;
    std::optional<std::string_view> tenant;
    std::optional<std::string_view> item;
    std::optional<std::string_view> tag;
    std::optional<std::string_view> synonym_of = {};
};

RowLabel label_of(std::string_view tenant, std::string_view item, const ImportRow& row);

// The same error with the row named.
Error error_about(const RowLabel& row, const Error& error);

// True for a refusal by a tenant that a higher max_tag_length or max_tags_per_item might lift.
inline bool is_past_limit(const Error& error) {
    return error.state == sqlstate::kTooLong || error.state == sqlstate::kPastLimit;
}

// In a vocabulary, a row can also want a name that is taken.
inline bool is_fault_of_row(const Error& error) {
    return is_fault_of_input(error) || error.state == sqlstate::kTaken;
}

class ImportReport {
  public:
    explicit ImportReport(bool skip_errors, ImportKind kind = ImportKind::Taggings);

    // Notes the row as skipped, or fails the import. Throws an error that the row is not to blame for.
    void reject(const RowLabel& row, const Error& error);

    // Has the import fail at its end, when it is known what limits the data needs.
    void fail_later(const RowLabel& row, const Error& error);
    [[nodiscard]] bool will_fail() const { return failure_.has_value(); }

    void note_need(std::string_view setting, int32_t value, int32_t highest_allowed);
    void note_ignored(const std::vector<std::string>& columns);
    void note_folded(std::string_view tenant, std::string_view tag, const RowsBySpelling& spellings) {
        folded_.add(tenant, tag, spellings);
    }
    void note_pinned(std::string_view tenant, const TagHead& tag);

    // Returns the row's number.
    int64_t note_read();
    void note_written(int64_t changed, int64_t unchanged);

    // Throws the failure, if there is one.
    [[nodiscard]] ImportResult result() const;

  private:
    void note_progress(int64_t rows, std::string_view verb, std::optional<int64_t> total);

    struct Need {
        int32_t value = 0;
        int32_t highest_allowed = 0;
    };

    bool skip_errors_;
    ImportKind kind_;
    size_t max_listed_;
    std::optional<Error> failure_;
    int64_t read_ = 0;
    int64_t imported_ = 0;
    int64_t unchanged_ = 0;
    int64_t skipped_count_ = 0;
    std::map<int64_t, JsonObject> skipped_;
    FoldedTags folded_;
    std::vector<JsonObject> pinned_;
    std::vector<std::string> ignored_;
    std::map<std::string_view, Need> needs_;
    int64_t last_step_ = 0;
    std::chrono::steady_clock::time_point next_notice_;
};

}  // namespace tagging
