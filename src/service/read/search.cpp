#include "service/read/search.h"

#include "core/names/name.h"
#include "service/read/item_order.h"
#include "service/read/page.h"
#include "service/read/relevance.h"

namespace tagging {
namespace {

using Offer = Search::Offer;

bool offer_by_key(ItemSummary& item, const Offer& offer) {
    return offer({item.number, {}, item.key}, &item);
}

// Walks the index on keys, until that has cost as much as reading all the matches would. Returns false if it
// gave up, with `after` moved to the last key offered.
bool walk_keys(Reader& reader, const ItemSet& matches, int64_t budget, std::string& after,
               const Offer& offer) {
    Membership membership(matches);
    const auto screen = [&](ItemNumber number) {
        if (--budget < 0) {
            return pg::Verdict::Stop;
        }
        return membership.contains(number) ? pg::Verdict::Fetch : pg::Verdict::Skip;
    };
    reader.items.walk_keys(std::string(after), screen, [&](ItemSummary& item) {
        after = item.key;
        return offer_by_key(item, offer);
    });
    return budget >= 0;
}

// Where matches are dense one chunk tells enough, and counting all would cost more than the page does.
int64_t rough_count(IndexReader& index, const ItemSet& matches) {
    constexpr int64_t kDense = 64;
    const ChunkIndex chunks = chunk_of(index.highest_item()) + 1;
    const int64_t sample = matches->view(chunks / 2).count();
    return sample >= kDense ? sample * chunks : index.count(matches);
}

void page_by_key(Reader& reader, const ItemSet& matches, const std::optional<Cursor>& cursor, size_t wanted,
                 const Offer& offer) {
    constexpr int64_t kIndexEntriesPerRowRead = 16;
    std::string after = cursor ? cursor->text : "";
    const int64_t count = rough_count(reader.index, matches);
    const int64_t budget = count * kIndexEntriesPerRowRead;
    const double share_to_walk = std::min(1.0, static_cast<double>(wanted) / static_cast<double>(count + 1));
    if (share_to_walk * reader.index.highest_item() < static_cast<double>(budget) &&
        walk_keys(reader, matches, budget, after, offer)) {
        return;
    }

    std::vector<ItemSummary> items;
    const auto later = [](const ItemSummary& left, const ItemSummary& right) { return left.key > right.key; };
    reader.index.ascend(matches, 0, [&](ItemNumber number) {
        if (auto item = reader.index.item(number); item.key > after) {
            items.push_back(std::move(item));
            std::ranges::push_heap(items, later);
        }
        return true;
    });
    for (bool goes_on = true; goes_on && !items.empty(); items.pop_back()) {
        pg::check_for_interrupts();
        std::ranges::pop_heap(items, later);
        goes_on = offer_by_key(items.back(), offer);
    }
}

// If an item's row tells whether it matches, `matches` is asked only once a few rows have been read in vain:
// taggings lead all over the tenant, and each chunk of a set takes time to work out.
void page_by_tagging(Visibility& visibility, const ItemSet& matches, bool row_tells, const Query& query,
                     const std::optional<Cursor>& cursor, const Offer& offer) {
    Reader& reader = visibility.reader();
    const TagHead* root = reader.vocabulary.find(query.identity, query.spelling);
    constexpr int kMaxRowsInVain = 4;
    int spare_rows = row_tells ? kMaxRowsInVain : 0;
    Membership membership(matches);
    const TimeAndItem end = cursor ? TimeAndItem{cursor->time.value_or(0), cursor->item} : kAfterAllTaggings;
    const std::vector<TagId> tags = reader.implied.tags_leading_to(root->id);
    reader.index.walk_back(tags, end, [&](TimeAndItem entry) {
        const auto number = static_cast<ItemNumber>(entry.item);
        if (spare_rows == 0 && !membership.contains(number)) {
            return true;
        }
        // An item has an entry for each tagging, and is placed by the one that tags_of shows.
        Item item = reader.items.item(number);
        std::vector<Tagging> taggings = item.taggings();
        std::erase_if(taggings,
                      [&](const Tagging& tagging) { return !std::ranges::binary_search(tags, tagging.tag); });
        const std::vector<Visibility::Shown> shown = visibility.shown_of(taggings);
        if (shown.empty() || !visibility.reaches(item)) {
            spare_rows = std::max(spare_rows - 1, 0);
            return true;
        }
        const auto own = std::ranges::find(shown, root, &Visibility::Shown::root);
        return (own != shown.end() ? *own : shown.front()).tagging->added_at != entry.time ||
               offer({number, entry.time}, &item);
    });
}

}  // namespace

Search::Search(const Paging& paging, const Query& query, const FindField& find_field)
    : query_(query), max_rows_(paging.max_rows) {
    if (paging.sort) {
        read_sort(*paging.sort, find_field);
    }
    // query() writes !* for one name that is blank or invalid.
    const bool matches_nothing =
        query.kind == Query::Kind::Not && query.children.front().kind == Query::Kind::All;
    if (sort_ == Sort::Tagged && query.kind != Query::Kind::Name && !matches_nothing) {
        throw Error(sqlstate::kBadArgument, "sort \"tagged\" needs a query of one tag");
    }
    if (paging.after) {
        after_ = parse_cursor(sort_, *paging.after, field_in_cursors_);
    }
}

void Search::read_sort(std::string_view sort, const FindField& find_field) {
    constexpr std::array<std::string_view, 2> kDirections = {"asc", "desc"};
    sort = std::ranges::count(kSortNames, sort) > 0 ? sort : trim_name(sort);
    const size_t space = sort.find_last_of(" \t");
    if (space == std::string_view::npos) {
        try {
            sort_ = parse_word<Sort>(sort, kSortNames, "sort");
        } catch (Error& error) {
            error.hint += R"( A field takes a direction, as in "score desc".)";
            throw;
        }
        return;
    }
    sort_ = Sort::Field;
    descending_ = parse_word<bool>(sort.substr(space + 1), kDirections, "sort direction");
    field_ = find_field(trim_name(sort.substr(0, space)));
    if (field_.type == FieldType::Tsvector) {
        throw Error(sqlstate::kBadArgument,
                    concat("cannot sort by field ", in_quotes(field_.name), " of type tsvector"));
    }
    field_in_cursors_ =
        mixed(stable_hash(concat(field_.name, name_of(field_.type), kDirections[descending_ ? 1 : 0])), 16);
}

void Search::walk(Visibility& visibility, const Matcher& matcher, const ItemSet& matches, bool row_tells,
                  const Offer& offer) const {
    if (!matches || max_rows_ == 0) {
        return;
    }
    Reader& reader = visibility.reader();
    const auto offer_place = [&](Cursor place) { return offer(std::move(place), nullptr); };
    const auto in_order = [&] { return ItemOrder(reader, max_rows_, offer_place); };
    if (sort_ == Sort::Key) {
        page_by_key(reader, matches, after_, max_rows_, offer);
    } else if (sort_ == Sort::Tagged && query_.kind == Query::Kind::Name) {
        page_by_tagging(visibility, matches, row_tells, query_, after_, offer);
    } else if (sort_ == Sort::Best) {
        walk_best_first(visibility, matches, query_, max_rows_, after_, offer_place);
    } else if (sort_ == Sort::Field) {
        in_order().by_field(matches, field_, descending_, after_, matcher.range_of(field_.id));
    } else {
        in_order().by_age(matches, sort_ != Sort::Oldest, after_, matcher.range_of(kCreatedAtField));
    }
}

void Search::run(Visibility& visibility, Matcher& matcher, const Found& found) const {
    Page<Cursor> page(visibility, max_rows_, [&](const ItemSummary& item, Cursor& place) {
        found(item, cursor_for(std::move(place)));
    });
    walk(visibility, matcher, matcher.matches(), matcher.has_only_a_query(),
         [&](Cursor place, ItemSummary* item) {
             const ItemNumber number = place.item;
             return item != nullptr ? page.offer(std::move(*item), std::move(place))
                                    : page.offer(number, std::move(place));
         });
    page.finish();
}

std::vector<Cursor> Search::places(Visibility& visibility, const Matcher& matcher,
                                   const ItemSet& permitted) const {
    std::vector<Cursor> places;
    walk(visibility, matcher, permitted, false, [&](Cursor place, ItemSummary* /*item*/) {
        places.push_back(std::move(place));
        return places.size() < max_rows_;
    });
    return places;
}

std::string Search::cursor_for(Cursor place) const {
    place.field = field_in_cursors_;
    return format_cursor(sort_, place);
}

}  // namespace tagging
