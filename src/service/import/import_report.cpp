#include "service/import/import_report.h"

#include <algorithm>

#include "pg/select.h"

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

}  // namespace

void ImportReport::reject(const RowLabel& row, const Error& error) {
    if (!skip_errors_) {
        throw Error(
            error.state,
            concat("row ", row.number, " (tenant ", describe(row.tenant), ", item ", describe(row.item),
                   ", tag ", describe(row.tag), "): ", error.message),
            error.detail,
            concat(error.hint, error.hint.empty() ? "" : " ", "With skip_errors, such rows are skipped."));
    }
    if (skipped_count_++ < static_cast<int64_t>(kMaxListed)) {
        skipped_.emplace_back(row.number, JsonObject()
                                              .add("row", row.number)
                                              .add("tenant", shortened(row.tenant))
                                              .add("item", shortened(row.item))
                                              .add("tag", shortened(row.tag))
                                              .add("sqlstate", error.state)
                                              .add("error", error.message));
    }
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

std::string ImportReport::json() {
    std::ranges::sort(skipped_, {}, &std::pair<int64_t, JsonObject>::first);
    std::vector<JsonObject> skipped;
    for (const auto& [number, row] : skipped_) {
        skipped.push_back(row);
    }
    return JsonObject()
        .add("skipped", skipped)
        .add("folded", folded_)
        .add("folded_tags", folded_count_)
        .text();
}

}  // namespace tagging
