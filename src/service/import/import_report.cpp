#include "service/import/import_report.h"

#include <algorithm>

#include "pg/notice.h"

namespace tagging {
namespace {

constexpr size_t kMaxListed = 100;
constexpr size_t kMaxListedOfVocabulary = 100000;  // a curator goes through them all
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

ImportReport::ImportReport(bool skip_errors, ImportKind kind)
    : skip_errors_(skip_errors),
      kind_(kind),
      max_listed_(kind == ImportKind::Vocabulary ? kMaxListedOfVocabulary : kMaxListed),
      folded_(kMaxListed) {}

void ImportReport::reject(const RowLabel& row, const Error& error) {
    if (!is_fault_of_row(error)) {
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
    if (skipped_.size() < max_listed_ || row.number < skipped_.rbegin()->first) {
        JsonObject& listed = skipped_[row.number];
        listed.add("row", row.number).add("tenant", shortened(row.tenant)).add("tag", shortened(row.tag));
        listed.add("sqlstate", error.state).add("error", error.message);
        if (kind_ == ImportKind::Vocabulary) {
            listed.add("synonym_of", shortened(row.synonym_of)).add("detail", error.detail);
        } else {
            listed.add("item", shortened(row.item));
        }
    }
    if (skipped_.size() > max_listed_) {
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

void ImportReport::note_pinned(std::string_view tenant, const TagHead& tag) {
    if (pinned_.size() < max_listed_) {
        pinned_.push_back(JsonObject().add("tenant", tenant).add("tag", tag.slug).add("name", tag.name));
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
    JsonObject report;
    report.add("unchanged", unchanged_)
        .add("skipped", skipped)
        .add("needs", needs)
        .add("ignored_columns", ignored_);
    if (kind_ == ImportKind::Vocabulary) {
        report.add("pinned", pinned_);
    } else {
        report.add("folded", folded_.riskiest()).add("folded_tags", folded_.count());
    }
    return {imported_, skipped_count_, report.text()};
}

}  // namespace tagging
