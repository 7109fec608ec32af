#include "storage/index/verify.h"

#include <algorithm>

#include "storage/index/blocks.h"
#include "storage/index/compaction.h"
#include "storage/index/entries.h"
#include "storage/tables/row_checks.h"

extern "C" {
#include <utils/timestamp.h>
}

namespace tagging {
namespace {

constexpr size_t kMaxProblems = 100;

void index_row(Changes& changes, const Item& item, Sign sign) {
    index_item(changes, item, item.taggings(), sign);
    for (const StoredValue& value : unpack_values(item.packed_values)) {
        index_value(changes, item.number, value);
    }
}

// Calls `visit` for each table from which the index is derived, with a blank row and what indexes one.
void for_each_indexed_table(Changes& changes, Sign sign, auto prepare, auto visit) {
    visit(Item{}, [&](Item& item) {
        prepare(item);
        index_row(changes, item, sign);
    });
    visit(TagHead{}, [&](const TagHead& tag) { index_tag(changes, tag); });
    visit(Implication{}, [&](const Implication& row) { index_implication(changes, row); });
    visit(Name{}, [&](const Name& name) { index_name(changes, name, sign); });
}

void derive_entries(pg::Store& store, TenantId tenant, Sign sign, Changes& changes, auto prepare) {
    for_each_indexed_table(changes, sign, prepare, [&]<typename Row>(const Row&, auto index) {
        store.scan<Row>(pg::Where().is(tenant), index);
    });
}

std::string describe(std::string_view list) {
    switch (kind_of(list)) {
        case ListKind::Tag:
        case ListKind::Dormant:
        case ListKind::Timeline:
        case ListKind::Machine:
            return concat("a list of tag ", number_in(list));
        case ListKind::Scope:
        case ListKind::ScopeUsage:
            return "a list of a scope";
        default:
            return concat("a list of kind ", static_cast<int>(kind_of(list)));
    }
}

class Verifier {
  public:
    Verifier(pg::Store& store, const Tenant& tenant) : store_(store), tenant_(tenant) {}

    std::vector<std::string> run() {
        if (check_rows(store_, tenant_, [&](std::string problem) { report(std::move(problem)); })) {
            check_index();
        }
        return std::move(problems_);
    }

  private:
    void report(std::string problem) {
        if (problems_.size() < kMaxProblems) {
            problems_.push_back(std::move(problem));
        }
    }

    // Reads find a block by its bound, so its entries must be between that and the bound before.
    static void check_layout(const StoredBlock& block, std::string reached, const IndexState& state) {
        check_block(block.bytes, block.checksum);
        if (block.after != reached) {
            fail_on_corrupt_index();
        }
        FragmentReader fragments(block.bytes);
        std::vector<Entry> entries;
        for (Fragment fragment; fragments.next(fragment); entries.clear()) {
            decode(fragment, entries);
            if (position_of(fragment.list, entries.front()) <= reached ||
                (kind_of(fragment.list) == ListKind::All && entries.back().major > state.highest_item) ||
                (state.kinds & bit_for(kind_of(fragment.list))) == 0) {
                fail_on_corrupt_index();
            }
            reached = position_of(fragment.list, entries.back());
        }
        if (reached > block.bound) {
            fail_on_corrupt_index();
        }
    }

    static void check_entry(const LogEntry& entry) {
        check_block(entry.bytes, entry.checksum);
        FragmentReader fragments(entry.bytes);
        std::vector<Entry> entries;
        for (Fragment fragment; fragments.next(fragment); entries.clear()) {
            decode(fragment, entries);
        }
    }

    void check_index() {
        const std::optional<IndexState> state = index_state_of(store_, tenant_.id);
        LogCursor compacted;
        if (!state || !is_sound([&] { compacted = state->compacted(); })) {
            return report("the posting index has lost its state");
        }
        if (state->format != kIndexFormat) {
            return report("the posting index is in an earlier format, until CALL tagging.maintain()");
        }
        const size_t problems_before = problems_.size();
        ChangeSorter difference;
        std::string previous_bound;
        store_.scan<StoredBlock>(pg::Where().is(tenant_.id), [&](StoredBlock& block) {
            if (!is_sound([&] { check_layout(block, std::exchange(previous_bound, block.bound), *state); })) {
                return report("a block of the posting index is corrupt, or the one before it is missing");
            }
            difference.add(std::move(block.bytes));
        });
        if (previous_bound != kLastPosition) {
            report("the last block of the posting index is missing");
        }
        LogPosition previous = state->pruned_through;
        store_.scan<LogEntry>(
            pg::Where().is(tenant_.id).after(state->pruned_through), [&](const LogEntry& entry) {
                if (!is_sound([&] { check_entry(entry); })) {
                    report(concat("entry ", entry.position, " of the posting log is corrupt"));
                }
                if (std::exchange(previous, entry.position) + 1 != entry.position && entry.follows) {
                    report(concat("entry ", entry.position - 1, " of the posting log is missing"));
                }
            });
        if (problems_.size() > problems_before || problems_.size() == kMaxProblems) {
            return difference.discard();
        }
        derive_entries(store_, tenant_.id, Sign::Remove, difference.changes(), [](const Item&) {});
        read_log(store_, tenant_.id, compacted, nullptr,
                 [&](const LogEntry& entry) { difference.add(std::string(entry.bytes)); });
        difference.take_lists([&](std::string_view list, std::span<const Entry> wrong) {
            report(concat("the posting index has ", wrong.size(), " wrong entries in ", describe(list)));
        });
    }

    pg::Store& store_;
    const Tenant& tenant_;
    std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> problems_of(pg::Store& store, const Tenant& tenant) {
    return Verifier(store, tenant).run();
}

void index_rows(pg::Store& store, const SomeRows& rows, Sign sign, Changes& changes) {
    const Microseconds now = GetCurrentTimestamp();
    const auto mark_if_ahead = [&](Item& item) {
        if (sign == Sign::Add && !item.backdated && item.created_at > now) {
            item.backdated = true;
            store.update(item);
        }
    };
    for_each_indexed_table(changes, sign, mark_if_ahead,
                           [&]<typename Row>(const Row&, auto index) { rows.visit_if<Row>(store, index); });
}

void rebuild_index(pg::Store& store, TenantId tenant) {
    ChangeSorter entries;
    // Rows from 0.1.0 have no marks, and those from another server may be ahead of our clock.
    Microseconds latest = INT64_MIN;
    const Microseconds now = GetCurrentTimestamp();
    derive_entries(store, tenant, Sign::Add, entries.changes(), [&](Item& item) {
        if (!item.backdated && (item.created_at < latest || item.created_at > now)) {
            item.backdated = true;
            store.update(item);
        }
        latest = item.backdated ? latest : item.created_at;
    });
    drop_index(store, tenant);
    start_index(store, tenant, entries);
}

}  // namespace tagging
