#include "service/import/import.h"

#include <algorithm>
#include <numeric>

#include "core/base/text_order.h"
#include "service/import/import_tags.h"
#include "service/write/tag_writes.h"
#include "storage/tables/item_numbers.h"

namespace tagging {
namespace {

// Others wait to create items in the tenant while this many are inserted.
constexpr size_t kItemsPerTurn = 256;

constexpr size_t kItemsPerPrefetch = 16;

// The second half of an import: each item gets all its rows in one edit.
class ItemImporter {
  public:
    ItemImporter(Writer& writer, const ImportSource& source, const ImportTenant& tenant, ImportReport& report,
                 int64_t& rows_written)
        : writer_(writer),
          source_(source),
          tenant_(tenant),
          report_(report),
          rows_written_(rows_written),
          tags_(import_tags(writer, source, tenant, report)) {}

    void run() {
        std::vector<uint32_t> order(tenant_.items.size());
        std::iota(order.begin(), order.end(), 0);
        const auto arrival = [&](uint32_t item) { return tenant_.items[item].first; };
        if (!std::ranges::is_sorted(order, {}, arrival)) {
            std::ranges::sort(order, {}, arrival);
        }
        pg::OpenRelation& table = writer_.store().relation<Item>();
        keys_come_last_ = nobody_looks_for_keys() && table.postpone_index(Item::kByKey);
        inserted_rows_.resize(keys_come_last_ ? order.size() : 0);
        for (std::span<const uint32_t> rest = order; !rest.empty();) {
            const size_t count = std::min(rest.size(), kItemsPerTurn);
            for (const uint32_t item : insert_new(rest.first(count))) {
                edit_item(writer_, tenant_.keys[item], {}, IfMissing::Create,
                          [&](ItemEdit& edit) { apply_rows(item, edit); });
            }
            rest = rest.subspan(count);
            report_.note_written(rows_written_, source_.rows_read);
        }
        if (keys_come_last_) {
            index_keys();
            table.resume_index();
        }
    }

  private:
    struct InsertedRow {
        ItemNumber number = 0;  // if it was inserted
        ItemPointerData place = {};
    };

    // No other session reaches a new tenant. But a trigger may have given it items while its tags were made,
    // and one on the outbox would run between the inserts.
    bool nobody_looks_for_keys() {
        pg::Store& store = writer_.store();
        return writer_.tenant().is_new && store.highest_number<Item>(writer_.tenant().id) == 0 &&
               !store.relation<OutboxRow>().has_triggers();
    }

    void index_keys() {
        for (const uint32_t item : in_byte_order(tenant_.keys, [] { pg::check_for_interrupts(); })) {
            if (const auto [number, place] = inserted_rows_[item]; number != 0) {
                ItemKey entry{{place}, writer_.tenant().id, tenant_.keys[item], number};
                writer_.store().add_postponed_entry(entry);
            }
        }
    }

    // Returns the items that exist already.
    std::vector<uint32_t> insert_new(std::span<const uint32_t> items) {
        pg::Store& store = writer_.store();
        const TenantId tenant = writer_.tenant().id;
        std::vector<uint32_t> existing;
        store.in_turn<Item>(tenant, [&] {
            ItemNumber number = keys_come_last_ ? inserted_ + 1 : next_item_number(store, tenant);
            // Numbers are dense, so this tells that the tenant has no items but ours.
            const bool alone = number == inserted_ + 1;
            std::vector<Item> rows;
            rows.reserve(items.size());
            std::vector<uint32_t> item_of_row;

            for (const uint32_t& item : items) {
                if (const size_t done = &item - items.data(); done % kItemsPerPrefetch == 0) {
                    prefetch_tags(items.subspan(done, std::min(kItemsPerPrefetch, items.size() - done)));
                }
                const std::string_view key = tenant_.keys[item];
                if (!alone && store.is_taken<Item>(pg::Where(Item::kByKey).is(tenant, key))) {
                    existing.push_back(item);
                    continue;
                }
                ItemEdit edit(writer_, blank_item(tenant, key), {});
                apply_rows(item, edit);
                if (std::optional<Item> row = edit.take_new_row(number)) {
                    rows.push_back(std::move(*row));
                    item_of_row.push_back(item);
                    ++number;
                }
            }
            const std::vector<ItemPointerData> places = store.insert_all(rows);
            for (size_t row = 0; row < rows.size() && keys_come_last_; ++row) {
                inserted_rows_[item_of_row[row]] = {rows[row].number, places[row]};
            }
            inserted_ += static_cast<ItemNumber>(rows.size());
        });
        store.refresh();
        return existing;
    }

    // Tags lie all over memory, and asking for many at once hides the wait for each.
    [[gnu::always_inline]] void prefetch_tags(std::span<const uint32_t> items) const {
        for (const uint32_t item : items) {
            for (uint32_t row = tenant_.items[item].first_read; row != kNone;
                 row = source_.rows[row].next_of_item) {
                if (const uint32_t spelling = source_.rows[row].spelling; spelling != kNone) {
                    __builtin_prefetch(&tags_[spelling].root.id);
                    __builtin_prefetch(&tags_[spelling].root.state);
                }
            }
        }
    }

    void apply_rows(uint32_t item, ItemEdit& edit) {
        rows_.clear();
        for (uint32_t row = tenant_.items[item].first_read; row != kNone; row = rows_.back()->next_of_item) {
            rows_.push_back(&source_.rows[row]);
        }
        std::ranges::sort(rows_, {},
                          [](const ImportRow* row) { return std::pair(row->added_at, row->number); });
        if (edit.is_new()) {
            edit.set_created_at(tenant_.items[item].first.time);
        }
        for (const ImportRow* row : rows_) {
            pg::check_for_interrupts();
            try {
                apply_row(*row, edit);
            } catch (const Error& error) {
                if (!is_fault_of_input(error)) {
                    throw;
                }
                const auto tag = row->spelling != kNone
                                     ? std::optional(tag_in(tenant_.spellings[row->spelling]))
                                     : std::nullopt;
                report_.reject({row->number, writer_.tenant().name, tenant_.keys[item], tag}, error);
            }
        }
        rows_written_ += static_cast<int64_t>(rows_.size());
    }

    void apply_row(const ImportRow& row, ItemEdit& edit) {
        const Placement placement{
            row.scope != kNone ? std::optional(tenant_.scopes[row.scope]) : std::nullopt,
            row.states_restricted ? std::optional<bool>(row.restricted) : std::nullopt};
        edit.check(placement);
        if (row.spelling != kNone) {
            const auto& [error, root] = tags_[row.spelling];
            if (error) {
                throw Error(*error);
            }
            if ((row.state == GivenState::Hidden || row.state == GivenState::Pending) &&
                root.state == TagState::Visible) {
                throw Error(sqlstate::kAgainstPolicy,
                            concat("tag ", in_quotes(root.slug), " is not hidden in this tenant"),
                            "The row would show to everyone, though its state says otherwise.",
                            "Hide the tag with tagging.hide_tag, or import the row as active.");
            }
            Tagging tagging = tagging_of(
                writer_, row.source, row.actor != kNone ? Actor(tenant_.actors[row.actor]) : std::nullopt,
                row.has_confidence ? std::optional(row.confidence) : std::nullopt, row.added_at);
            if (row.state != GivenState::Unstated) {
                tagging.standing = row.state == GivenState::Suggested  ? Standing::Suggested
                                   : row.state == GivenState::Rejected ? Standing::Rejected
                                                                       : Standing::Active;
            }
            edit.add(root, std::move(tagging), Repeat::SameActor);
        }
        edit.place(placement);
    }

    Writer& writer_;
    const ImportSource& source_;
    const ImportTenant& tenant_;
    ImportReport& report_;
    int64_t& rows_written_;
    std::vector<ImportedTag> tags_;
    std::vector<const ImportRow*> rows_;
    ItemNumber inserted_ = 0;
    bool keys_come_last_ = false;
    std::vector<InsertedRow> inserted_rows_;  // by item, if so
};

bool names_a_scope(const ImportTenant& tenant) {
    return tenant.scopes.size() > 1 || (tenant.scopes.size() == 1 && !tenant.scopes[0].empty());
}

}  // namespace

ImportResult import_relation(Oid relation, ImportOptions options) {
    require_right_on_some_tenant(Right::Write);
    require_writable();
    ImportReport report(options.skip_errors);
    const ImportSource source = read_import_source(relation, report);

    // Tenants are taken in the order of their names, and one import at a time, so imports do not deadlock.
    int64_t rows_written = 0;
    for (const auto& entry : source.tenants) {
        const ImportTenant& tenant = entry.second;
        write_tenant(entry.first, tenant.moderates ? Right::Curate : Right::Write, Hold::Curate,
                     IfMissing::Create, [&](Writer& writer) {
                         if (!options.events) {
                             writer.emit_no_events();
                         }
                         if (names_a_scope(tenant)) {
                             note_use_of_scopes(writer.store(), writer.tenant());
                         }
                         ItemImporter(writer, source, tenant, report, rows_written).run();
                     });
    }
    return {source.rows_read - report.skipped(), report.skipped(), report.json()};
}

}  // namespace tagging
