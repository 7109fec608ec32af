#include "service/import/import_report.h"

#include <algorithm>

#include "pg/notice.h"

namespace tagging {
namespace {

constexpr size_t kMaxListed = 100;
constexpr int64_t kRowsPerStep = 100000;

std::string describe(std::optional<std::string_view> value) {
    return value ? in_quotes(*value) : "NULL";
}

// A value that is refused for its length must not swell the report.
std::optional<std::string> shortened(std::optional<std::string_view> value) {
    if (!value) {
        return std::nullopt;
    }
    const std::string quoted = in_quotes(*value);
    return quoted.substr(1, quoted.size() - 2);
}

void add_sentence(std::string& text, std::string_view sentence) {
    text.append(text.empty() ? "" : " ").append(sentence);
}

}  // namespace

RowLabel label_of(std::string_view tenant, std::string_view item, const ImportRow& row) {
    return {row.number, tenant, item, row.has_tag() ? std::optional(tag_in(row.spelling)) : std::nullopt};
}

Error error_about(const RowLabel& row, const Error& error) {
    Error named = error;
    named.message = concat("row ", row.number, " (tenant ", describe(row.tenant), ", item ",
                           describe(row.item), ", tag ", describe(row.tag), "): ", error.message);
    return named;
}

void ImportReport::reject(const RowLabel& row, const Error& error) {
    if (!is_fault_of_input(error)) {
        throw Error(error);
    }
    if (!skip_errors_) {
        if (!will_fail()) {
            fail_later(row, error);
            throw Error(*failure_);
        }
        return;
    }
    ++skipped_count_;
    if (skipped_.size() < kMaxListed || row.number < skipped_.rbegin()->first) {
        skipped_[row.number]
            .add("row", row.number)
            .add("tenant", shortened(row.tenant))
            .add("item", shortened(row.item))
            .add("tag", shortened(row.tag))
            .add("sqlstate", error.state)
            .add("error", error.message);
    }
    if (skipped_.size() > kMaxListed) {
        skipped_.erase(std::prev(skipped_.end()));
    }
}

void ImportReport::fail_later(const RowLabel& row, const Error& error) {
    if (!will_fail()) {
        failure_ = error_about(row, error);
        add_sentence(failure_->hint, "With skip_errors, such rows are skipped.");
    }
}

void ImportReport::note_need(std::string_view setting, int32_t value, int32_t highest_allowed) {
    Need& need = needs_[setting];
    need = {std::max(need.value, value), highest_allowed};
}

void ImportReport::note_ignored(const std::vector<std::string>& columns) {
    ignored_ = columns;
    std::string list;
    for (const std::string& column : columns) {
        list += concat(list.empty() ? "" : ", ", in_quotes(column));
    }
    if (!list.empty()) {
        pg::notice(concat("import: ignoring ", columns.size() > 1 ? "columns " : "column ", list));
    }
}

int64_t ImportReport::note_read() {
    note_progress(++read_, "read", {});
    return read_;
}

void ImportReport::note_written(int64_t changed, int64_t unchanged) {
    imported_ += changed;
    unchanged_ += unchanged;
    note_progress(imported_ + unchanged_, "written", read_ - skipped_count_);
}

void ImportReport::note_folded(std::string_view tenant, std::string_view tag,
                               std::vector<std::string_view> spellings) {
    if (folded_count_++ < static_cast<int64_t>(kMaxListed)) {
        spellings.resize(std::min(spellings.size(), kMaxListed));
        folded_.push_back(JsonObject().add("tenant", tenant).add("tag", tag).add("spellings", spellings));
    }
}

void ImportReport::note_progress(int64_t rows, std::string_view verb, std::optional<int64_t> total) {
    const int64_t step = rows / kRowsPerStep;
    if (step <= std::exchange(last_step_, step)) {
        return;
    }
    if (const auto now = std::chrono::steady_clock::now(); now >= next_notice_) {
        next_notice_ = now + std::chrono::seconds(2);
        pg::notice(concat("import: ", rows, total ? concat(" of ", *total) : "", " rows ", verb));
    }
}

ImportResult ImportReport::result() const {
    JsonObject needs;
    std::string needed;
    for (const auto& [setting, need] : needs_) {
        needs.add(setting, need.value);
        needed += concat(needed.empty() ? "" : " and ", setting, " => ", need.value,
                         need.value > need.highest_allowed ? " or more, which is past what can be set" : "");
    }
    if (failure_) {
        Error failure = *failure_;
        if (!needed.empty()) {
            add_sentence(failure.detail, concat("The data needs ", needed, "."));
        }
        throw Error(failure);
    }
    if (!needed.empty()) {
        pg::notice(concat("import: rows were skipped because the data needs ", needed));
    }
    std::vector<JsonObject> skipped;
    for (const auto& [number, row] : skipped_) {
        skipped.push_back(row);
    }
    return {imported_, skipped_count_,
            JsonObject()
                .add("unchanged", unchanged_)
                .add("skipped", skipped)
                .add("needs", needs)
                .add("folded", folded_)
                .add("folded_tags", folded_count_)
                .add("ignored_columns", ignored_)
                .text()};
}

}  // namespace tagging
