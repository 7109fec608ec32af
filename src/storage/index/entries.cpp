#include "storage/index/entries.h"

#include <algorithm>

#include "core/base/sorting.h"
#include "core/index/chunk.h"
#include "core/names/name.h"

namespace tagging {
namespace {

void index_place(Changes& changes, const ItemHead& item) {
    const Entry entry{item.number};
    changes.add(ListKind::All, entry);
    changes.add(list_key(ListKind::Scope, item.scope), entry);
    if (item.restricted) {
        changes.add(ListKind::Restricted, entry);
    }
    const std::string_view key = item.key;
    for (size_t colon = key.find(':'); colon != std::string_view::npos && type_has_list(key.substr(0, colon));
         colon = key.find(':', colon + 1)) {
        changes.add(list_key(ListKind::Type, key.substr(0, colon)), entry);
    }
}

// `same_tag` holds all the item's taggings of one tag, by time. Returns true if the item carries the tag.
bool index_tagging(Changes& changes, const ItemHead& item, std::span<const Tagging* const> same_tag) {
    const TagId tag = same_tag.front()->tag;
    bool dormant = false;
    bool by_person = false;
    double confidence = 0;
    const Tagging* last_active = nullptr;
    for (const Tagging* tagging : same_tag) {
        if (!tagging->active()) {
            dormant = true;
            continue;
        }
        if (last_active == nullptr || last_active->added_at != tagging->added_at) {
            changes.add(ListKind::Timeline, tag, {tagging->added_at, item.number});
        }
        by_person = by_person || !tagging->by_model();
        confidence = std::max(confidence, tagging->confidence.value_or(0));
        last_active = tagging;
    }
    if (dormant) {
        changes.add(ListKind::Dormant, tag, {item.number});
    }
    if (last_active == nullptr) {
        return false;
    }
    changes.add(ListKind::Tag, tag, {item.number});
    changes.add(ListKind::Forward, chunk_of(item.number), {item.number, tag});
    if (!by_person) {
        changes.add(ListKind::Machine, tag, {confidence_bits(confidence), item.number});
    }
    return true;
}

}  // namespace

bool type_has_list(std::string_view type) {
    return type.size() <= kMaxListedTypeBytes && std::ranges::count(type, ':') < kMaxListedTypeDepth;
}

[[gnu::flatten]] void index_item(Changes& changes, const ItemHead& item, const std::vector<Tagging>& taggings,
                                 Sign sign) {
    index_place(changes, item);
    if (std::ranges::count(taggings, Standing::Suggested, &Tagging::standing) > 0) {
        changes.add(ListKind::Suggested, {item.number});
    }

    // Kept between calls, because an import makes millions.
    static std::vector<const Tagging*> sorted;
    static std::vector<Microseconds> times;
    static std::vector<uint64_t> actors;
    sorted.clear();
    times.clear();
    actors.clear();
    for (const Tagging& tagging : taggings) {
        sorted.push_back(&tagging);
        if (tagging.active()) {
            times.push_back(tagging.added_at);
        }
        if (tagging.actor) {
            actors.push_back(stable_hash(*tagging.actor));
        }
    }

    std::ranges::sort(sorted, {}, [](const Tagging* one) { return std::pair(one->tag, one->added_at); });
    const Changes::List usage_in_scope = changes.list(list_key(ListKind::ScopeUsage, item.scope));
    for (auto first = sorted.begin(); first != sorted.end();) {
        const auto end =
            std::find_if(first, sorted.end(), [&](const Tagging* one) { return one->tag != (*first)->tag; });
        if (index_tagging(changes, item, {first, end}) && !item.restricted) {
            const Entry use{(*first)->tag, static_cast<int64_t>(sign)};
            changes.add(ListKind::Usage, use);
            changes.add(usage_in_scope, use);
        }
        first = end;
    }
    sort_unique(times);
    for (const Microseconds time : times) {
        changes.add(ListKind::Activity, {time, item.number});
    }
    sort_unique(actors);
    for (const uint64_t actor : actors) {
        changes.add(actor_list(actor), {item.number});
    }
}

void index_tag(Changes& changes, const TagHead& tag) {
    if (tag.listed && tag.state != TagState::Deleted) {
        changes.add(ListKind::Listed, {tag.id});
    }
}

std::string completion_of(const std::vector<std::string>& words, size_t first) {
    std::string completion;
    for (size_t next = first; next < words.size() && completion.size() < kMaxCompletionBytes; ++next) {
        completion += words[next];
    }
    completion.resize(std::min(completion.size(), kMaxCompletionBytes));
    return completion;
}

void index_name(Changes& changes, const Name& name, Sign sign) {
    if (name.is_private) {
        return;
    }
    const std::vector<std::string> words = search_words_of(name.spelling);
    for (size_t first = 0; first < words.size(); ++first) {
        std::string list = list_key(first == 0 ? ListKind::Completion : ListKind::LaterCompletion,
                                    completion_of(words, first));
        list.push_back(name.is_synonym ? 1 : 0);
        changes.add(list, {name.tag, static_cast<int64_t>(sign)});
    }
}

}  // namespace tagging
