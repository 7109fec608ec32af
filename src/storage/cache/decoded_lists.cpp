#include "storage/cache/decoded_lists.h"
#include "core/index/block.h"

namespace tagging {
namespace {

void flip_all(ItemList& list, std::span<const Entry> changes) {
    for (const Entry change : changes) {
        list.flip(static_cast<ItemNumber>(change.major));
    }
}

// An item that the union lacks can only have gained the tag. One that it has may carry another of them.
void note_flips_in_part(ItemList& united, std::span<const Entry> changes) {
    for (const Entry change : changes) {
        const auto item = static_cast<ItemNumber>(change.major);
        if (const std::optional<ChunkView> view = united.view(chunk_of(item)); view && view->contains(item)) {
            united.drop_chunk(chunk_of(item));
        } else {
            united.flip(item);
        }
    }
}

void replay_fragment(const Fragment& fragment, DecodedLists& cache) {
    // Most changes are to lists that are not cached, and need no decoding.
    static std::vector<Entry> decoded;
    decoded.clear();
    const auto changes = [&]() -> std::span<const Entry> {
        if (decoded.empty()) {
            decode(fragment, decoded);
        }
        return decoded;
    };
    const auto change_scope_sets = [&](std::string_view scope, auto change) {
        cache.scope_sets.change_all([&](ScopeSet& set) {
            if (set.contains(scope)) {
                change(set);
            }
        });
    };
    const auto change_usage = [&](ScopeSet& set) {
        if (set.usage) {
            add_counts(fragment, set.usage->by_tag);
        }
    };

    if (shape_of(fragment.list) == Shape::Numbers) {
        cache.lists.change_if_present(fragment.list, [&](ItemList& list) { flip_all(list, changes()); });
    }
    switch (kind_of(fragment.list)) {
        case ListKind::Tag:
            cache.tag_unions.change_all([&](TagUnion& united) {
                if (std::ranges::binary_search(united.tags, number_in(fragment.list))) {
                    note_flips_in_part(united.items, changes());
                }
            });
            break;
        case ListKind::Scope:
            // An item is in one scope, so a flip in a part is a flip in the union.
            change_scope_sets(text_in(fragment.list), [&](ScopeSet& set) { flip_all(set.items, changes()); });
            break;
        case ListKind::Forward:
            cache.forward.change_if_present(fragment.list,
                                            [&](ForwardChunk& copy) { copy.apply(changes()); });
            break;
        case ListKind::FieldColumn:
            cache.columns.change_if_present(fragment.list,
                                            [&](Column& column) { column.flip(changes(), column.pages()); });
            break;
        case ListKind::ScopeUsage:
            change_scope_sets(text_in(fragment.list), change_usage);
            [[fallthrough]];
        case ListKind::Usage:
            cache.usages.change_if_present(fragment.list, [&](Usage& usage) {
                if (usage.at_hand()) {
                    add_counts(fragment, usage.by_tag);
                }
            });
            break;
        default:
            break;
    }
}

}  // namespace

void DecodedLists::apply(std::string_view block) {
    FragmentReader fragments(block);
    for (Fragment fragment; bytes() > 0 && fragments.next(fragment);) {
        replay_fragment(fragment, *this);
        if (implied.is_in_use()) {
            implied.note(fragment);
        }
    }
}

void DecodedLists::shrink_to(size_t max_bytes) {
    // Byte for byte, these take about so many times as long to work out as a list, and so age more slowly.
    constexpr uint64_t kCostOfForwardCopies = 4;
    constexpr uint64_t kCostOfFamilies = 64;
    constexpr uint64_t kCostOfImpliedCounts = 65536;
    // So that those of very many scopes cannot take all the room.
    const bool has_few_counts = implied.counts.bytes() <= max_bytes / 4;
    const auto for_each_map = [&](auto visit) {
        std::apply([&](auto&... maps) { (visit(maps, 1), ...); },
                   std::tie(lists, usages, columns, scope_sets, tag_unions));
        visit(forward, kCostOfForwardCopies);
        visit(implied.families, kCostOfFamilies);
        visit(implied.counts, has_few_counts ? kCostOfImpliedCounts : 1);
    };
    const uint64_t now = next_use_time();
    std::vector<Use> uses;
    for_each_map([&](const auto& map, uint64_t cost) {
        const size_t first = uses.size();
        map.list_uses(uses);
        for (Use& use : std::span(uses).subspan(first)) {
            use.time = now - (now - use.time) / cost;
        }
    });
    std::ranges::sort(uses, {}, &Use::time);
    uint64_t age = now;
    size_t left = bytes();
    for (auto use = uses.begin(); use != uses.end() && left > max_bytes; ++use) {
        left -= use->bytes;
        age = now - use->time;
    }
    for_each_map(
        [&](auto& map, uint64_t cost) { map.erase_used_until(age <= now / cost ? now - age * cost : 0); });
    if (bytes() > max_bytes) {
        implied = {};
    }
}

size_t ScopeSet::bytes() const {
    constexpr size_t kUsualBytesPerScope = 80;
    return scopes.size() * kUsualBytesPerScope + items.bytes() + (usage ? usage->bytes() : 0);
}

}  // namespace tagging
