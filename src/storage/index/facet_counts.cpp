// The part of IndexReader that counts the tags on a set of items.

#include "storage/index/blocks.h"
#include "storage/index/index_reader.h"

namespace tagging {
namespace {

// Costs are counted in items whose blocks a scan passes. A look-up for one item costs as much as this many.
constexpr int64_t kLookUpCost = 800;

constexpr size_t kUsualBytesPerItem = 10;

// After a chunk has turned out too large to copy.
constexpr int64_t kScansBeforeNextTry = 64;

}  // namespace

// A copy costs about as much as a scan, so it is made once reads have cost that twice. It pushes out nothing
// of its own tenant's: a large tenant's copies would only push out each other.
const ForwardChunk& IndexReader::forward_chunk(ChunkIndex chunk, size_t items_wanted) {
    auto& slot = cache_.forward.find_or_add(chunk);
    if (slot.value.at_hand()) {
        return slot.value;
    }
    const int64_t items = std::min(highest_item(), last_item_of(chunk)) - first_item_of(chunk) + 1;
    const int64_t cost = std::min(static_cast<int64_t>(items_wanted) * kLookUpCost, items);
    if (slot.value.note_cost(cost) < 2 * items) {
        return slot.value;
    }
    const size_t share = cache_capacity() / 4 * 3;
    const size_t room = share - std::min(share, cache_.bytes());
    if (items * kUsualBytesPerItem > room) {
        return slot.value;
    }
    const std::string list = list_key(ListKind::Forward, chunk);
    std::string fragments;
    fragments.reserve(items * kUsualBytesPerItem);
    read_fragments(store_, cache_.tenant.id, list, [&](const Fragment& fragment) {
        if (fragments.size() <= room) {
            put_text(fragments, fragment.encoded);
        }
    });
    if (fragments.size() > room) {
        slot.value.note_cost(-kScansBeforeNextTry * items);
    } else {
        cache_.forward.change(
            slot, [&](ForwardChunk& copy) { copy.fill(fragments, uncompacted().changes_to(list)); });
    }
    return slot.value;
}

FacetCounts IndexReader::count_tags_on(const ItemSet& set) {
    FacetCounter counter(highest_tag());
    std::vector<ItemNumber> items;
    for (ChunkIndex chunk = 0; set && chunk <= chunk_of(highest_item()); ++chunk) {
        pg::check_for_interrupts();
        set->view(chunk).list(chunk, items);
        if (items.empty()) {
            continue;
        }
        if (const ForwardChunk& copy = forward_chunk(chunk, items.size()); copy.at_hand()) {
            counter.add_chunk(items, copy);
        } else {
            counter.start_chunk(items, uncompacted().changes_to(list_key(ListKind::Forward, chunk)));
            cache_.forward_places.change(cache_.forward_places.find_or_add(chunk), [&](ForwardPlaces& known) {
                read_forward_fragments(store_, cache_.tenant.id, items, known,
                                       [&](const ForwardFragment& fragment) { counter.add(fragment); });
            });
        }
    }
    return std::move(counter).finish();
}

}  // namespace tagging
