#include "storage/cache/replay.h"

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

void replay_fragment(const Fragment& fragment, TenantCache& cache) {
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
            if (set.scopes.contains(scope)) {
                change(set);
            }
        });
    };
    const auto change_usage = [&](ScopeSet& set) {
        if (set.usage) {
            add_usage(*set.usage, changes());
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
        case ListKind::All:
            cache.highest_item =
                std::max(cache.highest_item, static_cast<ItemNumber>(changes().back().major));
            break;
        case ListKind::Scope:
            // An item lies in one scope, so a flip in a part is a flip in the union.
            change_scope_sets(text_in(fragment.list), [&](ScopeSet& set) { flip_all(set.items, changes()); });
            break;
        case ListKind::Forward:
            cache.forward.change_if_present(number_in(fragment.list),
                                            [&](ForwardChunk& copy) { copy.apply(changes()); });
            break;
        case ListKind::Usage:
            change_scope_sets(kEveryScope, change_usage);
            break;
        case ListKind::ScopeUsage:
            change_scope_sets(text_in(fragment.list), change_usage);
            break;
        case ListKind::Completion:
        case ListKind::LaterCompletion:
            cache.completion_buckets.change_if_present(fragment.list.substr(0, 2),
                                                       [&](CompletionBucket& bucket) {
                                                           for (const Entry change : changes()) {
                                                               bucket.add(fragment.list, change);
                                                           }
                                                       });
            break;
        case ListKind::ItemChanged:
            for (const Entry change : changes()) {
                cache.items.by_number.erase(static_cast<ItemNumber>(change.major));
            }
            break;
        case ListKind::TagCreated:
            cache.vocabulary.note_new_tag();
            break;
        case ListKind::VocabularyChanged:
            cache.vocabulary = {};
            break;
        default:
            break;
    }
}

}  // namespace

void replay(std::string_view block, TenantCache& cache) {
    FragmentReader fragments(block);
    for (Fragment fragment; fragments.next(fragment);) {
        replay_fragment(fragment, cache);
    }
}

void add_usage(std::vector<int32_t>& usage, std::span<const Entry> changes) {
    if (changes.empty()) {
        return;
    }
    if (changes.front().major < 0 || changes.back().major > std::numeric_limits<TagId>::max()) {
        fail_on_corrupt_index();
    }
    usage.resize(std::max<size_t>(usage.size(), changes.back().major + 1));
    for (const Entry change : changes) {
        usage[change.major] += static_cast<int32_t>(change.minor);
    }
}

}  // namespace tagging
