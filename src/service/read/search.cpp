#include "service/read/search.h"

#include "service/read/page.h"

namespace tagging {
namespace {

// Beside each item goes the time of its tagging, where that is the order.
using SearchPage = Page<Microseconds>;

void page_by_number(Reader& reader, const ItemSet& matches, const Paging& paging, SearchPage& page) {
    const auto offer = [&](ItemNumber number) { return page.offer(reader.index.item(number)); };
    if (paging.sort == Sort::Oldest) {
        reader.index.ascend(matches, paging.after ? paging.after->item + 1 : 0, offer);
    } else {
        reader.index.descend(matches, paging.after ? paging.after->item - 1 : reader.index.highest_item(),
                             offer);
    }
}

// Walks the index on keys, until that has cost as much as reading all the matches would. Returns false if it
// gave up, with `after` moved to the last key offered.
bool walk_keys(Reader& reader, const ItemSet& matches, int64_t budget, std::string& after, SearchPage& page) {
    Membership membership(matches);
    const auto screen = [&](ItemNumber number) {
        if (--budget < 0) {
            return pg::Verdict::Stop;
        }
        return membership.contains(number) ? pg::Verdict::Fetch : pg::Verdict::Skip;
    };
    reader.items.walk_keys(std::string(after), screen, [&](ItemSummary& item) {
        after = item.key;
        return page.offer(std::move(item));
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

void page_by_key(Reader& reader, const ItemSet& matches, const Paging& paging, SearchPage& page) {
    constexpr int64_t kIndexEntriesPerRowRead = 16;
    std::string after = paging.after ? paging.after->key : "";
    const int64_t count = rough_count(reader.index, matches);
    const int64_t budget = count * kIndexEntriesPerRowRead;
    const double share_to_walk =
        std::min(1.0, static_cast<double>(page.room()) / static_cast<double>(count + 1));
    if (share_to_walk * reader.index.highest_item() < static_cast<double>(budget) &&
        walk_keys(reader, matches, budget, after, page)) {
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
    for (bool wanted = true; wanted && !items.empty(); items.pop_back()) {
        pg::check_for_interrupts();
        std::ranges::pop_heap(items, later);
        wanted = page.offer(std::move(items.back()));
    }
}

void page_by_tagging(Visibility& visibility, const ItemSet& matches, const Query& query, const Paging& paging,
                     SearchPage& page) {
    Reader& reader = visibility.reader();
    const TagHead* root = reader.vocabulary.find(query.identity, query.spelling);
    Membership membership(matches);
    const TimeAndItem end =
        paging.after ? TimeAndItem{paging.after->time, paging.after->item} : kAfterAllTaggings;
    reader.index.walk_back(reader.vocabulary.members_of(root->id), end, [&](TimeAndItem entry) {
        const auto number = static_cast<ItemNumber>(entry.item);
        if (!membership.contains(number)) {
            return true;
        }
        // An item has an entry for each tagging, and is placed by the one that it shows.
        Item item = reader.items.item(number);
        std::vector<Tagging> taggings = item.taggings();
        std::erase_if(taggings, [&](const Tagging& tagging) {
            return reader.vocabulary.merges().root_for(tagging.tag) != root->id;
        });
        const std::vector<Visibility::Shown> shown = visibility.shown_of(taggings);
        return shown.empty() || shown.front().tagging->added_at != entry.time ||
               page.offer(static_cast<ItemSummary&&>(item), entry.time);
    });
}

}  // namespace

void check_sort(Sort sort, const Query& query) {
    // query() writes !* for one name that is blank or invalid.
    const bool matches_nothing =
        query.kind == Query::Kind::Not && query.children.front().kind == Query::Kind::All;
    if (sort == Sort::Tagged && query.kind != Query::Kind::Name && !matches_nothing) {
        throw Error(sqlstate::kBadArgument, "sort \"tagged\" needs a query of one tag");
    }
}

void search(Visibility& visibility, const Filter& filter, const Paging& paging, const FoundItem& found) {
    const ItemSet matches = reachable_matches(visibility, filter);
    if (!matches || paging.max_rows == 0) {
        return;
    }
    SearchPage page(visibility, paging.max_rows, [&](const ItemSummary& item, Microseconds time) {
        found(item, format_cursor(paging.sort, item.number, time, item.key));
    });
    if (paging.sort == Sort::Key) {
        page_by_key(visibility.reader(), matches, paging, page);
    } else if (paging.sort == Sort::Tagged && filter.query.kind == Query::Kind::Name) {
        page_by_tagging(visibility, matches, filter.query, paging, page);
    } else {
        page_by_number(visibility.reader(), matches, paging, page);
    }
    page.release();
}

}  // namespace tagging
