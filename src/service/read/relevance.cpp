#include "service/read/relevance.h"

#include <cmath>
#include <unordered_map>

#include "service/read/page.h"
#include "service/read/score_order.h"
#include "service/read/tags_of.h"

namespace tagging {
namespace {

// Any write changes the weights, and a cursor's score would then fall on the wrong side of its ties. So a
// cursor carries the first page's counts: that of all items, and those of this many names.
constexpr size_t kMaxCountsInCursor = 100;

[[noreturn]] void fail_on_bad_counts() {
    throw Error(sqlstate::kBadArgument, "cursor belongs to another query");
}

void collect_wanted_names(const Query& query, bool negated, std::vector<const Query*>& names) {
    if (query.kind == Query::Kind::Name && !negated) {
        names.push_back(&query);
    }
    for (const Query& child : query.children) {
        collect_wanted_names(child, negated != (query.kind == Query::Kind::Not), names);
    }
}

// Gives counts from a cursor, or else from the index, and writes them down for the next cursor.
class PageCounts {
  public:
    explicit PageCounts(const std::optional<Cursor>& after)
        : is_first_page_(!after), earlier_(after ? after->text : std::string_view(), fail_on_bad_counts) {}

    int64_t next(auto count_now) {
        if (taken_++ > kMaxCountsInCursor) {
            return count_now();
        }
        const uint64_t count = is_first_page_ ? count_now() : earlier_.varint();
        earlier_.require(count <= kMaxNumber);
        put_varint(packed_, count);
        return static_cast<int64_t>(count);
    }

    std::string finish() && {
        earlier_.require(earlier_.done());
        return std::move(packed_);
    }

  private:
    bool is_first_page_;
    ByteReader earlier_;
    size_t taken_ = 0;
    std::string packed_;
};

}  // namespace

void find_similar_items(Visibility& visibility, std::string_view key, const Selection& selection,
                        size_t max_rows, const std::function<void(const ItemSummary&, double)>& found) {
    Reader& reader = visibility.reader();
    Matcher matcher(visibility, selection);
    for_each_seen_item(visibility, {key}, [&](const Item& item) {
        const int64_t items = visibility.counted_items();
        const std::vector<Tagging> taggings = item.taggings();
        std::vector<WeightedSet> sets;
        std::vector<Visibility::Shown> tags = visibility.shown_of(taggings);
        visibility.add_implied(tags);
        // With those that are implied, the tags can be more than a score has room for.
        const int dropped_bits = static_cast<int>(std::bit_width(tags.size() / kMaxWeightsInScore));
        for (const Visibility::Shown shown : tags) {
            const TagId root = shown.root->id;
            const Score weight = weight_of(items, visibility.items_of(root).value_or(0));
            sets.push_back({visibility.items_with(root), std::max<Score>(weight >> dropped_bits, 1)});
        }
        Page<Score> page(visibility, max_rows, [&](const ItemSummary& other, Score score) {
            found(other, std::ldexp(value_of_score(score), dropped_bits));
        });
        walk_by_score(reader, intersection_of({matcher.matches()}, {set_of({item.number})}), std::move(sets),
                      max_rows, {},
                      [&](const Cursor& place) { return page.offer(place.item, place.number.value()); });
        page.finish();
    });
}

void walk_best_first(Visibility& visibility, const ItemSet& matches, const Query& query, size_t wanted,
                     const std::optional<Cursor>& after, const ItemOrder::Visit& visit) {
    Reader& reader = visibility.reader();
    // Like a filter, `within` changes which items match, and not how rare a tag is.
    Viewpoint wide = visibility.viewpoint();
    wide.scopes = wide.scopes.widened();
    std::optional<Visibility> widened;
    Visibility& counting =
        visibility.viewpoint().scopes.is_narrowed() ? widened.emplace(reader, wide) : visibility;

    std::vector<const Query*> names;
    collect_wanted_names(query, false, names);
    PageCounts counts(after);
    const int64_t items = counts.next([&] { return counting.counted_items(); });
    std::unordered_map<TagId, int64_t> carriers_by_root;
    std::vector<WeightedSet> sets;
    std::vector<ItemSet> scoring;
    for (const Query* name : names) {
        pg::check_for_interrupts();
        const TagId root = reader.vocabulary.find_id(name->identity, name->spelling);
        const auto [known, is_new] = carriers_by_root.try_emplace(root);
        known->second = counts.next([&, earlier = known->second, counts_anew = is_new && root != 0] {
            return counts_anew ? counting.items_of(root).value_or(0) : earlier;
        });
        if (is_new && root != 0) {
            sets.push_back(
                {scoring.emplace_back(visibility.items_with(root)), weight_of(items, known->second)});
        }
    }

    const std::string packed_counts = std::move(counts).finish();
    const auto give = [&](Cursor place) {
        place.number = place.number.value_or(0);
        place.text = packed_counts;
        return visit(std::move(place));
    };
    if (walk_by_score(reader, matches, std::move(sets), wanted, after, give)) {
        ItemOrder(reader, wanted, give)
            .by_age(intersection_of({matches}, std::move(scoring)), true,
                    after && after->number == 0 ? after : std::nullopt);
    }
}

}  // namespace tagging
