#include "service/import/import_source.h"

#include <algorithm>

#include "core/names/name.h"
#include "pg/select.h"
#include "service/access/keys.h"
#include "service/import/import_columns.h"
#include "service/write/tag_writes.h"

namespace tagging {
namespace {

// An item's rows are in memory together. This is many times the taggings that it can hold.
constexpr size_t kMaxRowsOfItem = 250'000;

constexpr char kMaxRowsOfRun = 100;

constexpr std::array<std::string_view, 5> kGivenStateNames = {"active", "suggested", "rejected", "hidden",
                                                              "pending"};

// `spelling` is room for the parts of ImportRow::spelling.
void read_tagging(const ImportColumns& columns, ImportRow& row, std::string& spelling) {
    const std::optional<std::string_view> name = columns.unless_blank(ImportColumn::Name);
    const std::optional<std::string_view> typed_as = columns.unless_blank(ImportColumn::Spelling);
    for (const std::string_view typed : {row.spelling, name.value_or(""), typed_as.value_or("")}) {
        // Other faults of a name are found once for each spelling, after the sort.
        if (typed.size() > kMaxTypedNameBytes) {
            slug_of(typed);
        }
    }
    if (name || typed_as) {
        spelling.assign(row.spelling).append(1, '\0').append(name.value_or(""));
        row.spelling = spelling.append(1, '\0').append(typed_as.value_or(""));
    }
    if (const auto source = columns.unless_blank(ImportColumn::Source)) {
        row.source = parse_word<Source>(*source, kSourceNames, "source");
    }
    row.confidence = columns.value<double>(ImportColumn::Confidence);
    check_confidence_for(row.source, row.confidence);
    if (const auto state = columns.unless_blank(ImportColumn::State)) {
        row.state = parse_word<GivenState>(*state, kGivenStateNames, "state");
    }
    if ((row.state == GivenState::Suggested || row.state == GivenState::Rejected) &&
        row.source != Source::Model) {
        throw Error(sqlstate::kBadArgument,
                    "only a tag from source \"ml_model\" can be suggested or rejected");
    }
}

[[gnu::flatten]] ImportRow read_row(const ImportColumns& columns, Microseconds now, std::string& spelling) {
    ImportRow row;
    row.added_at = columns.time(ImportColumn::AddedAt).value_or(now);
    row.item_created_at = columns.time(ImportColumn::ItemCreatedAt);
    if (columns.has(ImportColumn::Scope)) {
        row.placement.scope = check_scope(columns.text(ImportColumn::Scope).value_or(""));
    }
    row.placement.restricted = columns.value<bool>(ImportColumn::Restricted);
    row.actor = check_actor(columns.text(ImportColumn::AddedBy));
    row.fields = columns.unless_blank(ImportColumn::Fields).value_or("");
    row.spelling = columns.unless_blank(ImportColumn::Tag).value_or("");
    if (row.has_tag()) {
        read_tagging(columns, row, spelling);
    }
    return row;
}

bool is_key_of(std::string_view key, std::string_view tenant, std::string_view item) {
    return key.size() == tenant.size() + item.size() + 2 && key[tenant.size()] == '\0' &&
           same_text(key.substr(tenant.size() + 1, item.size()), item) &&
           same_text(key.substr(0, tenant.size()), tenant);
}

std::string_view tenant_in(std::string_view key) {
    return key.substr(0, key.find('\0'));
}

}  // namespace

ImportSource::ImportSource(Oid relation, ImportReport& report) {
    ImportColumns columns(relation);
    report.note_ignored(columns.ignored());
    const Microseconds now = current_time();
    std::string spelling;
    pg::select_rows(columns.query(), [&](std::span<const NullableDatum> values) {
        const int64_t number = report.note_read();
        columns.set_row(values);
        const auto label = [&] {
            return RowLabel{number, columns.text(ImportColumn::Tenant), columns.text(ImportColumn::Item),
                            columns.text(ImportColumn::Tag)};
        };
        try {
            ImportRow row = read_row(columns, now, spelling);
            row.number = number;
            add(check_tenant(columns.required(ImportColumn::Tenant)),
                check_item_key(columns.required(ImportColumn::Item)), row);
        } catch (const WrongDateStyle& error) {
            throw error_about(label(), error);
        } catch (const Error& error) {
            report.reject(label(), error);
        }
    });
    end_run();
    sorter_.rewind();
}

void ImportSource::add(std::string_view tenant, std::string_view item, const ImportRow& row) {
    if (run_length_ == kMaxRowsOfRun || !is_key_of(run_key_, tenant, item)) {
        end_run();
        run_key_.assign(tenant).append(1, '\0').append(item).push_back('\0');
    }
    pack_row(run_rows_, row);
    ++run_length_;
}

void ImportSource::end_run() {
    if (run_length_ > 0) {
        run_rows_.push_back(std::exchange(run_length_, 0));
        sorter_.add(run_key_, run_rows_);
        run_rows_.clear();
    }
}

std::optional<std::string> ImportSource::next_tenant() const {
    return sorter_.done() ? std::nullopt : std::optional<std::string>(tenant_in(sorter_.current().key));
}

void ImportSource::take_items(std::string_view tenant, const std::function<void(ImportItem&)>& visit) {
    std::string key;
    std::string rows;
    ImportItem item;
    while (!sorter_.done() && tenant_in(sorter_.current().key) == tenant) {
        key = sorter_.current().key;
        item.key = std::string_view(key).substr(tenant.size() + 1, key.size() - tenant.size() - 2);
        rows.clear();
        for (size_t count = 0; !sorter_.done() && sorter_.current().key == key; sorter_.advance()) {
            const std::string_view run = sorter_.current().value;
            rows += run.substr(0, run.size() - 1);
            if (count += run.back(); count > kMaxRowsOfItem) {
                throw Error(sqlstate::kPastLimit, concat("item ", in_quotes(item.key), " has too many rows"),
                            concat("An import takes up to ", kMaxRowsOfItem, " for one item."));
            }
        }
        item.rows.clear();
        unpack_rows(rows, item.rows);
        std::ranges::sort(item.rows, {}, &ImportRow::arrival);
        visit(item);
    }
}

}  // namespace tagging
