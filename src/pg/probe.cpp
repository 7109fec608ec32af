#include "pg/probe.h"

#include "core/base/bytes.h"
#include "core/base/prefetch.h"
#include "pg/buffers.h"
#include "pg/compat_executor.h"
#include "pg/datum.h"

extern "C" {
#include <access/xact.h>
#include <pgstat.h>
#include <storage/predicate.h>
}

namespace tagging::pg {
namespace {

// One end of a range, which is a place between entries.
//
// Our indexes ascend, and hold only integers and texts that sort by their bytes.
class Edge {
  public:
    enum class Side : uint8_t { Lower, Upper };

    Edge(Relation btree, const Where& where, Side side) : btree_(btree), follows_equal_(side == Side::Upper) {
        for (const Where::Condition& condition : where.conditions()) {
            const StrategyNumber strategy = condition.strategy;
            if (side == Side::Lower ? strategy >= BTEqualStrategyNumber : strategy <= BTEqualStrategyNumber) {
                keys_[count_] = {TupleDescAttr(RelationGetDescr(btree), count_)->attlen, condition.number,
                                 condition.text};
                ++count_;
                follows_equal_ ^= strategy == BTLessStrategyNumber || strategy == BTGreaterStrategyNumber;
            }
        }
    }

    [[gnu::flatten]] bool follows(IndexTuple entry) const {
        const int columns = BTreeTupleGetNAtts(entry, btree_);
        const char* next = reinterpret_cast<const char*>(entry) + IndexInfoFindDataOffset(entry->t_info);
        for (int column = 0; column < count_; ++column) {
            // A separator between pages may leave out its last columns, which then count as lowest.
            if (column == columns) {
                return true;
            }
            if (IndexTupleHasNulls(entry) && att_isnull(column, reinterpret_cast<const bits8*>(entry + 1))) {
                return false;
            }
            if (const std::strong_ordering order = keys_[column].compare_next(next); order != 0) {
                return order < 0;
            }
        }
        return follows_equal_;
    }

  private:
    struct Key {
        int16_t width;  // of its column, or -1
        int64_t number;
        std::string_view text;

        // Orders the column that comes next in an entry against this key, and moves past it.
        std::strong_ordering compare_next(const char*& next) const {
            if (width > 0) {
                const auto* value = reinterpret_cast<const char*>(TYPEALIGN(width, next));
                next = value + width;
                return DatumGetInt64(fetch_att(value, true, width)) <=> number;
            }
            next = reinterpret_cast<const char*>(att_align_pointer(next, TYPALIGN_INT, -1, next));
            const Datum value = PointerGetDatum(next);
            next += VARSIZE_ANY(next);
            return needs_detoasting(value) ? compare_compressed(value) : order_of(content_of(value), text);
        }

        [[gnu::noinline]] [[nodiscard]] std::strong_ordering compare_compressed(Datum value) const {
            return copy_of(value) <=> text;
        }
    };

    Relation btree_;
    std::array<Key, Where::kMaxConditions> keys_;
    int count_ = 0;
    bool follows_equal_;
};

constexpr int kNearbyEntries = 8;

// A page that is locked for reading.
struct TreePage {
    explicit TreePage(Buffer locked)
        : buffer(locked),
          page(BufferGetPage(locked)),
          links(BTPageGetOpaque(page)),
          first(P_FIRSTDATAKEY(links)),
          end(static_cast<int>(PageGetMaxOffsetNumber(page)) + 1) {}

    [[nodiscard]] IndexTuple entry(int offset) const {
        return reinterpret_cast<IndexTuple>(PageGetItem(page, PageGetItemId(page, offset)));
    }

    // True if entries before the edge may be on later pages.
    [[nodiscard]] bool ends_before(const Edge& edge) const {
        return !P_RIGHTMOST(links) && edge.follows(entry(P_HIKEY));
    }

    // The first entry after the edge, if this is the leaf to start from; or else 0.
    [[nodiscard]] int first_after_near(const Edge& edge, int likely) const {
        if (!P_ISLEAF(links) || P_IGNORE(links) || first == end) {
            return 0;
        }
        likely = std::clamp(likely, first, end - 1);
        if (!edge.follows(entry(likely))) {
            for (const int step : {1, kNearbyEntries, end}) {
                const int low = std::max(likely - step, first);
                if (edge.follows(entry(low))) {
                    return first_after(edge, low + 1, likely);
                }
                likely = low;
            }
            return P_LEFTMOST(links) ? first : 0;
        }
        for (const int step : {1, kNearbyEntries}) {
            const int high = std::min(likely + step, end - 1);
            if (!edge.follows(entry(high))) {
                return first_after(edge, likely + 1, high);
            }
            likely = high;
        }
        return ends_before(edge) ? 0 : first_after(edge, likely + 1, end);
    }

    [[nodiscard]] ProbeHint hint_at(int offset) const {
        return {BufferGetBlockNumber(buffer), static_cast<uint16_t>(offset),
                static_cast<uint16_t>(ItemIdGetOffset(PageGetItemId(page, std::clamp(end - 1, 1, offset))))};
    }

    // The page is seldom in the processor's cache, so each step asks for what the next may need.
    [[nodiscard]] int first_after(const Edge& edge, int low, int high) const {
        prefetch(PageGetItemId(page, low), std::max(high - low, 0) * sizeof(ItemIdData));
        while (low < high) {
            const int middle = (low + high) / 2;
            __builtin_prefetch(entry((low + middle) / 2));
            __builtin_prefetch(entry((middle + high) / 2));
            edge.follows(entry(middle)) ? low = middle + 1 : high = middle;
        }
        return low;
    }

    Buffer buffer;
    Page page;
    BTPageOpaque links;
    int first;
    int end;
};

Buffer lock_page(Relation btree, BlockNumber number) {
    if (const char* page = prefetch_page(btree, number)) {
        prefetch(page + BLCKSZ - 2 * kCacheLineBytes, 2 * kCacheLineBytes);
    }
    const Buffer buffer = pin_page(btree, number);
    _bt_lockbuf(btree, buffer, BT_READ);
    return buffer;
}

Buffer move_to(Relation btree, Buffer from, BlockNumber next) {
    _bt_relbuf(btree, from);
    const Buffer buffer = lock_page(btree, next);
    _bt_checkpage(btree, buffer);
    return buffer;
}

// As the server descends: with one page locked at a time, and moving right from one that was split or deleted
// meanwhile. An index that has never had an entry has no leaf.
Buffer lock_leaf_at(Relation table, Relation btree, const Edge& edge) {
    Buffer buffer = lock_root_to_read(table, btree);
    while (BufferIsValid(buffer)) {
        const TreePage page(buffer);
        BlockNumber next = page.links->btpo_next;
        if (!P_IGNORE(page.links) && !page.ends_before(edge)) {
            if (P_ISLEAF(page.links)) {
                break;
            }
            // An inner page's first entry has no key.
            next = BTreeTupleGetDownLink(page.entry(page.first_after(edge, page.first + 1, page.end) - 1));
        } else if (next == P_NONE) {
            throw Error(sqlstate::kCorrupt, concat("index ", in_quotes(RelationGetRelationName(btree)),
                                                   " ends in a deleted page"));
        }
        buffer = move_to(btree, buffer, next);
    }
    return buffer;
}

// Moves the hint to the first entry after the edge. Its page may have been reused since, or never written.
Buffer lock_leaf_near(Relation table, Relation btree, const Edge& edge, ProbeHint& hint) {
    if (hint.leaf != InvalidBlockNumber && has_page(btree, hint.leaf)) {
        prefetch_leaf(btree, hint);
        const Buffer buffer = lock_page(btree, hint.leaf);
        if (!PageIsNew(BufferGetPage(buffer))) {
            _bt_checkpage(btree, buffer);
            const TreePage page(buffer);
            if (const int offset = page.first_after_near(edge, hint.offset); offset != 0) {
                hint = page.hint_at(offset);
                return buffer;
            }
        }
        _bt_relbuf(btree, buffer);
    }
    const Buffer buffer = lock_leaf_at(table, btree, edge);
    if (BufferIsValid(buffer)) {
        const TreePage page(buffer);
        hint = page.hint_at(page.first_after(edge, page.first, page.end));
    }
    return buffer;
}

Probed read_leaf(Relation btree, const TreePage& leaf, int offset, const Edge& lower, const Edge& upper,
                 bool backward, std::span<ItemPointerData> rows, Screen screen) {
    // The marks on a standby are the primary's, for which fewer rows are alive.
    const bool trusts_marks = !TransactionStartedDuringRecovery();
    Probed found;
    for (offset -= backward ? 1 : 0; offset >= leaf.first && offset < leaf.end; offset += backward ? -1 : 1) {
        IndexTuple entry = leaf.entry(offset);
        if (backward ? lower.follows(entry) : !upper.follows(entry)) {
            return {found.rows, true};
        }
        if (trusts_marks && ItemIdIsDead(PageGetItemId(leaf.page, offset))) {
            continue;
        }
        // An entry can lead to several versions of a row.
        const auto places = BTreeTupleIsPosting(entry)
                                ? std::span(BTreeTupleGetPosting(entry), BTreeTupleGetNPosting(entry))
                                : std::span(&entry->t_tid, 1);
        const Verdict verdict =
            screen ? screen({entry, RelationGetDescr(btree), places.front()}) : Verdict::Fetch;
        if (verdict == Verdict::Stop) {
            return {found.rows, true};
        }
        for (const ItemPointerData place : places.first(verdict == Verdict::Fetch ? places.size() : 0)) {
            if (found.rows == rows.size()) {
                return found;
            }
            rows[found.rows++] = place;
        }
    }
    return {found.rows, backward ? P_LEFTMOST(leaf.links) : !leaf.ends_before(upper)};
}

}  // namespace

void prefetch_leaf(Relation btree, ProbeHint hint) {
    constexpr size_t kUsualEntryBytes = 32;
    if (const char* page = hint.leaf != InvalidBlockNumber ? prefetch_page(btree, hint.leaf) : nullptr) {
        const auto prefetch_around = [page](size_t byte, size_t entry_bytes) {
            prefetch(page + byte - std::min(byte, kNearbyEntries * entry_bytes),
                     2 * kNearbyEntries * entry_bytes);
        };
        prefetch_around(SizeOfPageHeaderData + hint.offset * sizeof(ItemIdData), sizeof(ItemIdData));
        prefetch_around(hint.byte, kUsualEntryBytes);
        prefetch(page + BLCKSZ - 1);
    }
}

Probed probe(Relation table, Relation btree, const Where& where, ProbeHint& hint,
             std::span<ItemPointerData> rows, Screen screen) {
    const Edge lower(btree, where, Edge::Side::Lower);
    const Edge upper(btree, where, Edge::Side::Upper);
    return call([&] {
        CHECK_FOR_INTERRUPTS();
        Buffer buffer = lock_leaf_near(table, btree, where.is_backward() ? upper : lower, hint);
        if (!BufferIsValid(buffer)) {
            // A serializable reader needs the lock that a scan takes on an empty index.
            return Probed{0, !IsolationIsSerializable()};
        }
        const auto read = [&] {
            PredicateLockPage(btree, hint.leaf, where.snapshot());
            return read_leaf(btree, TreePage(buffer), hint.offset, lower, upper, where.is_backward(), rows,
                             screen);
        };
        Probed found = read();
        if (found.rows == 0 && !found.complete && !where.is_backward()) {
            buffer = move_to(btree, buffer, TreePage(buffer).links->btpo_next);
            if (const TreePage next(buffer); !P_IGNORE(next.links)) {
                hint = next.hint_at(next.first_after(lower, next.first, next.end));
                found = read();
            }
        }
        _bt_relbuf(btree, buffer);
        pgstat_count_index_scan(btree);
        return found;
    });
}

}  // namespace tagging::pg
