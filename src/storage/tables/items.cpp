#include "storage/tables/items.h"

#include <algorithm>

extern "C" {
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

// It has no column that could be stored out of line, and so is safe to read from any version of a row.
struct ItemAge : pg::Stored {
    static constexpr const pg::TableName& kTable = ItemHead::kTable;

    TenantId tenant = 0;
    ItemNumber number = 0;
    Microseconds created_at = 0;
    bool backdated = false;

    auto fields() { return std::tie(tenant, number, created_at, backdated); }
};

Item required(std::optional<Item> item) {
    if (!item) {
        fail_on_corrupt_index();
    }
    return std::move(*item);
}

}  // namespace

Item ItemTable::item(ItemNumber number) {
    return required(find(number));
}

void ItemTable::for_each_of(std::span<const ItemNumber> numbers,
                            const std::function<bool(const Item&)>& visit) {
    // For each row that is wanted, a scan can pass this many before look-ups are quicker.
    constexpr int64_t kMostRowsPassed = 2;
    constexpr size_t kFewestToScan = 32;
    bool goes_on = true;
    if (numbers.size() >= kFewestToScan &&
        (numbers.back() - numbers.front()) / std::ssize(numbers) < kMostRowsPassed) {
        store_.scan<Item>(own().from(numbers.front()).through(numbers.back()), [&](const Item& item) {
            if (!numbers.empty() && item.number == numbers.front()) {
                numbers = numbers.subspan(1);
                goes_on = visit(item);
            }
            return goes_on;
        });
    }
    store_.find_each<Item>(
        numbers.first(goes_on ? numbers.size() : 0), [&](ItemNumber number) { return own().is(number); },
        [&](const Item& item, ItemNumber number) { return item.tenant == tenant_ && item.number == number; },
        [&](ItemNumber /*number*/, std::optional<Item> item) { return visit(required(std::move(item))); });
}

std::optional<Item> ItemTable::find(std::string_view key) {
    return store_.find<Item>(pg::Where(Item::kByKey).is(tenant_, key));
}

// In the order of the keys, since neighbours share pages.
std::vector<std::optional<Item>> ItemTable::find_each(const pg::Texts& keys) {
    using KeyAndPlace = std::pair<std::string_view, size_t>;
    std::vector<KeyAndPlace> sorted;
    sorted.reserve(keys.size());
    for (size_t place = 0; place < keys.size(); ++place) {
        if (keys[place]) {
            sorted.emplace_back(*keys[place], place);
        }
    }
    std::ranges::sort(sorted, [](const KeyAndPlace& left, const KeyAndPlace& right) {
        const std::strong_ordering order = order_of(left.first, right.first);
        return order != 0 ? order < 0 : left.second < right.second;
    });
    const auto same_key = [](const KeyAndPlace& left, const KeyAndPlace& right) {
        return same_text(left.first, right.first);
    };
    sorted.erase(std::unique(sorted.begin(), sorted.end(), same_key), sorted.end());
    std::vector<std::optional<Item>> items(keys.size());
    store_.find_each<Item, KeyAndPlace>(
        sorted, [&](const KeyAndPlace& key) { return own(Item::kByKey).is(key.first); },
        [&](const Item& item, const KeyAndPlace& key) {
            return item.tenant == tenant_ && same_text(item.key, key.first);
        },
        [&](const KeyAndPlace& key, std::optional<Item> item) {
            items[key.second] = std::move(item);
            return true;
        });
    return items;
}

void ItemTable::walk_keys(std::string_view after, const std::function<pg::Verdict(ItemNumber)>& screen,
                          const std::function<bool(ItemSummary&)>& visit) {
    constexpr int kKeyInIndex = 1;
    pg::Where keys = pg::Where(Item::kByKey).is(tenant_);
    store_.scan<ItemHead>(
        after.empty() ? keys : keys.after(after),
        [&](pg::IndexEntry entry) { return screen(entry.integer_after_bytes(kKeyInIndex)); },
        [&](ItemHead& item) { return visit(item); });
}

std::optional<Item> ItemTable::lock(std::string_view key) {
    std::optional<Item> held = store_.last_updated<Item>();
    return held && held->tenant == tenant_ && held->key == key
               ? held
               : store_.find_and_lock<Item>(own(Item::kByKey).is(key));
}

bool ItemTable::insert_if_absent(std::string_view key,
                                 const std::function<std::optional<Item>(ItemNumber)>& make) {
    return store_.insert_if_absent<Item>(tenant_, own(Item::kByKey).is(key), [&] {
        if (std::optional<Item> row = make(next_item_number(store_, tenant_))) {
            store_.insert(*row);
        }
    });
}

void ItemTable::erase(const ItemHead& item) {
    store_.erase(item);
    // Whoever deletes a later item keeps a higher number. The search is short, since it passes deleted rows.
    constexpr ItemNumber kLookAhead = 64;
    if (store_.find<DeletedNumber>(own().after(item.number)) ||
        store_.find<ItemHead>(own().after(item.number).through(item.number + kLookAhead))) {
        return;
    }
    const auto lower = store_.find<DeletedNumber>(own().before(item.number).backward());
    if (lower && store_.try_to_lock(*lower)) {
        store_.erase(*lower);
    }
    DeletedNumber kept{{}, item.tenant, item.number};
    store_.insert(kept);
}

// In this order, because a deleted item's number is in deleted_numbers before its row disappears.
ItemNumber next_item_number(pg::Store& store, TenantId tenant) {
    const ItemNumber after_items = next_number<ItemHead>(store, tenant);
    return std::max(after_items, next_number<DeletedNumber>(store, tenant));
}

// That is the time of the last item that is not backdated. Every version counts that anyone sees or may yet
// see.
Microseconds earliest_in_sequence(pg::Store& store, TenantId tenant, ItemNumber next) {
    // The server tests every entry of an index page up to a scan's end, so the first scan is short.
    constexpr ItemNumber kNearby = 4;
    constexpr int kMostPassed = 32;
    SnapshotData not_dead{};
    InitNonVacuumableSnapshot(not_dead, pg::call([] { return GlobalVisTestFor(nullptr); }));
    std::optional<Microseconds> earliest;
    int passed = 0;
    const auto look_in = [&](pg::Where range) {
        store.scan<ItemAge>(range.backward().under(&not_dead), [&](const ItemAge& item) {
            if (!item.backdated || ++passed == kMostPassed) {
                earliest = item.backdated ? INT64_MAX : item.created_at;
            }
            return !earliest;
        });
    };
    look_in(pg::Where().is(tenant).from(next - kNearby));
    if (!earliest) {
        look_in(pg::Where().is(tenant).before(next - kNearby));
    }
    return earliest.value_or(INT64_MIN);
}

}  // namespace tagging
