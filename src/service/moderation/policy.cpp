#include "service/moderation/policy.h"

#include <algorithm>

#include "core/names/name.h"
#include "service/moderation/blocklist.h"
#include "service/read/reader.h"
#include "service/write/writer.h"
#include "storage/tables/moderation.h"

namespace tagging {
namespace {

// Someone whose tags are all held back must not make each of their writes slower than the last.
constexpr int64_t kMaxItemsWithNothingAccepted = 1000;

[[noreturn]] void fail_on_blocked(std::string_view name) {
    throw Error(sqlstate::kAgainstPolicy, concat("tag ", in_quotes(name), " is blocked"),
                "It matches the tenant's blocklist.");
}

}  // namespace

void Policy::check_not_blocked(std::string_view identity, std::string_view spelling) {
    if (is_blocked(writer_.store(), writer_.tenant(), identity, spelling)) {
        fail_on_blocked(spelling);
    }
}

// Blocking hides a tag and keeps it hidden, so no other tag can be blocked.
void Policy::check_not_blocked(const TagHead& root) {
    if (root.state == TagState::Hidden && writer_.tenant().has_rules) {
        if (is_blocked(writer_.store(), writer_.tenant(), identity_of(root.slug), root.slug)) {
            fail_on_blocked(root.name);
        }
        check_not_blocked(TypedName(root.name).identity, root.name);
    }
}

void Policy::check_name(const TypedName& name, const TagHead* root) {
    if (root == nullptr) {
        if (writer_.settings().managed.value()) {
            throw Error(sqlstate::kAgainstPolicy,
                        concat("tag ", in_quotes(name.spelling), " is not in the vocabulary"),
                        "The tenant is managed, so only curators create tags.",
                        "A curator can create it with tagging.upsert_tag.");
        }
    } else if (writer_.tenant().has_rules && name.slug != root->slug && name.spelling != root->name &&
               (root->state != TagState::Hidden || compare_identities(name.slug, root->slug) != 0)) {
        // A hidden tag's own name is checked only where the tag is new to an item.
        check_not_blocked(name.identity, name.spelling);
    }
}

const std::vector<std::string>& Policy::types_with_allowlists() {
    if (!types_with_allowlists_) {
        types_with_allowlists_.emplace();
        writer_.store().scan<AllowedTag>(
            pg::Where().is(writer_.tenant().id, AllowedTag::kListItself),
            [&](AllowedTag& list) { types_with_allowlists_->push_back(std::move(list.item_type)); });
    }
    return *types_with_allowlists_;
}

void Policy::check_tag_on(std::string_view item, const TagHead& root) {
    if (!writer_.tenant().has_rules) {
        return;
    }
    check_not_blocked(root);
    for (const std::string& type : types_with_allowlists()) {
        const auto is_listed = [&](TagId tag) {
            return writer_.store().find<AllowedTag>(pg::Where().is(root.tenant, tag, type)).has_value();
        };
        if (item.starts_with(type) && item.substr(type.size()).starts_with(':') && !is_listed(root.id) &&
            std::ranges::none_of(writer_.vocabulary().members_of(root.id), is_listed)) {
            throw Error(sqlstate::kAgainstPolicy,
                        concat("tag ", in_quotes(root.slug), " is not allowed on item ", in_quotes(item)),
                        concat("Items of type ", in_quotes(type), " have an allowlist."),
                        "tagging.list_allowed shows it.");
        }
    }
}

void Policy::count(const Tagging& tagging) {
    if (writer_.settings().rate_limit == 0 || tagging.source != Source::User || !tagging.actor) {
        return;
    }
    if (!rate_limit_) {
        rate_limit_.emplace(writer_.store(), writer_.tenant().id, writer_.settings());
    }
    rate_limit_->spend(*tagging.actor, tagging.added_at);
}

// Returns false if the tagging does nothing for its actor's trust.
bool Policy::credit(Accepted& accepted, std::string_view item, const TagHead& root, const Tagging& tagging) {
    const bool counts = tagging.active() && root.state == TagState::Visible;
    if (counts && !earns_trust(accepted)) {
        accepted.emplace(item, root.id);
    }
    return counts;
}

bool Policy::earns_trust(const Accepted& accepted) {
    return std::ssize(accepted) >= writer_.settings().trust_after.value();
}

Policy::Accepted& Policy::accepted_of(std::string_view actor) {
    const auto [place, is_new] = accepted_by_actor_.try_emplace(std::string(actor));
    Accepted& accepted = place->second;
    if (is_new && !writer_.tenant().is_new) {
        read_tenant(writer_.store(), writer_.tenant().name, [&](Reader& reader) {
            int64_t fruitless = 0;
            const ItemSet items = reader.index.items_tagged_by(actor);
            reader.index.descend(items, reader.index.highest_item(), [&](ItemNumber number) {
                const auto item = reader.items.item(number);
                bool credited = false;
                for (const Tagging& tagging : item.taggings()) {
                    if (tagging.actor == actor) {
                        credited |=
                            credit(accepted, item.key, reader.vocabulary.root_of(tagging.tag), tagging);
                    }
                }
                fruitless += credited ? 0 : 1;
                return !earns_trust(accepted) && fruitless < kMaxItemsWithNothingAccepted;
            });
        });
    }
    return accepted;
}

bool Policy::reviews_new_tags(Source source, std::optional<std::string_view> actor) {
    return source == Source::User && actor && writer_.settings().trust_after > 0 &&
           !earns_trust(accepted_of(*actor));
}

void Policy::credit(std::string_view item, const TagHead& root, const Tagging& tagging) {
    if (tagging.actor) {
        credit(accepted_of(*tagging.actor), item, root, tagging);
    }
}

void Policy::flush() {
    if (rate_limit_) {
        rate_limit_->flush();
    }
}

}  // namespace tagging
