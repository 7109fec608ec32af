#include "storage/cache/known_items.h"

#include <bitset>

#include "storage/cache/cache.h"

namespace tagging {
namespace {

// A read of many items, or of large ones, is no sign that they will be wanted again.
constexpr int kMaxRememberedPerRead = 200;
constexpr size_t kMaxRememberedTaggingBytes = 1024;

// Rows are quick to read again, so they get only a small share of the cache.
constexpr size_t kSharesOfCache = 8;

// Most items are read once, and keeping those would cost more than it saves. A wrong yes does no harm.
bool was_read_lately(const ItemHead& item) {
    constexpr int kHashBits = 18;
    constexpr size_t kMostNoted = size_t{1} << (kHashBits - 4);
    static std::bitset<size_t{1} << kHashBits> noted;
    static size_t count = 0;
    const uint64_t both = static_cast<uint64_t>(item.tenant) << 32 | static_cast<uint32_t>(item.number);
    const size_t place = mixed(both, kHashBits);
    if (noted[place]) {
        return true;
    }
    if (++count % kMostNoted == 0) {
        noted.reset();
    }
    noted.set(place);
    return false;
}

}  // namespace

bool ItemReader::keep(const ItemHead& item, const std::string* taggings) {
    if (remembered_ == kMaxRememberedPerRead ||
        (taggings != nullptr && taggings->size() > kMaxRememberedTaggingBytes) || !was_read_lately(item)) {
        return false;
    }
    ++remembered_;
    if (known_.by_number.bytes() + known_.by_key.bytes() > cache_capacity() / kSharesOfCache) {
        known_ = {};
    }
    known_.by_number.put(item.number, {{item, taggings != nullptr ? *taggings : ""}, taggings != nullptr});
    return true;
}

void ItemReader::remember(const ItemHead& item) {
    keep(item, nullptr);
}

const ItemHead* ItemReader::known(ItemNumber number) {
    const auto* slot = known_.by_number.find(number);
    return slot != nullptr ? &slot->value : nullptr;
}

ItemHead ItemReader::head(ItemNumber number) {
    if (const ItemHead* item = known(number)) {
        return *item;
    }
    auto item = item_by_number<ItemHead>(store_, tenant_, number);
    remember(item);
    return item;
}

Item ItemReader::item(ItemNumber number) {
    if (const auto* known = known_.by_number.find(number); known != nullptr && known->value.has_taggings) {
        return static_cast<const Item&>(known->value);
    }
    Item item = item_by_number<Item>(store_, tenant_, number);
    keep(item, &item.packed_taggings);
    return item;
}

std::optional<Item> ItemReader::find(std::string_view key) {
    if (const auto* number = known_.by_key.find(key)) {
        const auto* known = known_.by_number.find(number->value.number);
        if (known != nullptr && known->value.has_taggings && known->value.key == key) {
            return static_cast<const Item&>(known->value);
        }
    }
    std::optional<Item> item = store_.find<Item>(pg::Where(Item::kByKey).is(tenant_, key));
    if (item && keep(*item, &item->packed_taggings)) {
        known_.by_key.put(item->key, {item->number});
    }
    return item;
}

}  // namespace tagging
