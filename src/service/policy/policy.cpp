#include "service/policy/policy.h"

#include <algorithm>

#include "core/base/utf8.h"

namespace tagging {
namespace {

constexpr Microseconds kSecond = 1'000'000;

// Bounds the search for accepted taggings of an actor whose tags are all pending or hidden.
constexpr int64_t kMaxItemsWithNothingAccepted = 1000;

[[noreturn]] void fail_on_blocked(std::string_view name) {
    throw refusal_by("blocked", {std::string(name)}, concat("tag ", in_quotes(name), " is blocked"),
                     "It matches the tenant's blocklist.");
}

}  // namespace

const Settings& Policy::settings() {
    if (!settings_) {
        settings_ = settings_of(tables_.store, tenant_.id);
    }
    return *settings_;
}

const Groups& Policy::groups() {
    if (!groups_) {
        groups_.emplace(tenant_.has_rules ? tables_.groups.all() : std::vector<Group>());
    }
    return *groups_;
}

void Policy::check_tag_length(std::string_view slug) {
    const auto limit = static_cast<size_t>(settings().max_tag_length.value());
    if (const size_t length = character_count(slug); length > limit) {
        throw refusal_by("too_long", {std::string(slug)},
                         Error(sqlstate::kTooLong, concat("tag ", in_quotes(slug), " is too long"),
                               concat("It has ", length, " characters, and the tenant allows ", limit, "."),
                               "tagging.configure can raise max_tag_length."));
    }
}

void Policy::check_new_tag(const TypedName& name) {
    check_tag_length(name.slug);
    check_not_blocked(name.identity, name.spelling);
}

void Policy::check_not_blocked(std::string_view identity, std::string_view spelling) {
    if (tenant_.has_rules && tables_.blocklist.blocks(identity, spelling)) {
        fail_on_blocked(spelling);
    }
}

// Blocking a tag hides it and keeps it hidden, so only a hidden tag needs a look at the blocklist.
void Policy::check_not_blocked(const TagHead& root) {
    if (root.state == TagState::Hidden && tenant_.has_rules) {
        if (tables_.blocklist.blocks(identity_of(root.slug), root.slug)) {
            fail_on_blocked(root.name);
        }
        check_not_blocked(TypedName(root.name).identity, root.name);
    }
}

void Policy::check_name(const TypedName& name, const TagHead* root) {
    if (root == nullptr) {
        if (settings().managed.value()) {
            throw refusal_by("not_in_vocabulary", {std::string(name.spelling)},
                             concat("tag ", in_quotes(name.spelling), " is not in the vocabulary"),
                             "The tenant is managed, so only curators create tags.",
                             "A curator can create it with tagging.upsert_tag.");
        }
    } else if (tenant_.has_rules && name.slug != root->slug && name.spelling != root->name &&
               (root->state != TagState::Hidden || compare_identities(name.slug, root->slug) != 0)) {
        // A hidden tag's own name is checked only where the tag is new to an item.
        check_not_blocked(name.identity, name.spelling);
    }
}

void Policy::check_tag_on(std::string_view item, const TagHead& root) {
    if (!tenant_.has_rules) {
        return;
    }
    check_not_blocked(root);
    if (!types_with_allowlists_) {
        types_with_allowlists_ = tables_.allowlists.types();
    }
    for (const std::string& type : *types_with_allowlists_) {
        const auto is_listed = [&](TagId tag) { return tables_.allowlists.has(type, tag); };
        if (item.starts_with(type) && item.substr(type.size()).starts_with(':') && !is_listed(root.id) &&
            std::ranges::none_of(vocabulary_.members_of(root.id), is_listed)) {
            throw refusal_by(
                "not_allowed", {root.name},
                concat("tag ", in_quotes(root.slug), " is not allowed on item ", in_quotes(item)),
                concat("Items of type ", in_quotes(type), " have an allowlist."),
                "tagging.list_allowed shows it.");
        }
    }
}

Microseconds Policy::rate_period() {
    return settings().rate_period_seconds.value() * kSecond;
}

void Policy::count(const Tagging& tagging) {
    if (settings().rate_limit == 0 || tagging.source != Source::User || !tagging.actor) {
        return;
    }
    if (!rate_period_start_) {
        rate_period_start_ = current_time() - rate_period();
    }
    if (tagging.added_at <= *rate_period_start_) {
        return;
    }
    const auto [place, is_new] = rate_by_actor_.try_emplace(*tagging.actor);
    Rate& rate = place->second;
    if (is_new) {
        rate.stored = tables_.rate_buckets.count_after(*tagging.actor, *rate_period_start_);
    }
    if (const int32_t limit = settings().rate_limit.value(); rate.stored + rate.added >= limit) {
        throw refusal_by(
            "rate_limit", {},
            Error(sqlstate::kRateLimit, concat("actor ", in_quotes(*tagging.actor), " is tagging too fast"),
                  concat("The tenant allows ", limit, " tags in ", rate_period() / kSecond, " seconds."),
                  "Try again later."));
    }
    ++rate.added;
}

bool Policy::credit(std::string_view item, const TagHead& root, const Tagging& tagging) {
    const bool counts = tagging.actor && tagging.active() && root.state == TagState::Visible;
    if (counts && !is_trusted(*tagging.actor)) {
        accepted_of(*tagging.actor).emplace(item, root.id);
    }
    return counts;
}

bool Policy::is_trusted(std::string_view actor) {
    return std::ssize(accepted_of(actor)) >= settings().trust_after.value();
}

Policy::Accepted& Policy::accepted_of(std::string_view actor) {
    const auto [place, is_new] = accepted_by_actor_.try_emplace(std::string(actor));
    if (is_new && !tenant_.is_new) {
        read_tenant(tables_.store, tenant_.name, [&](Reader& reader) {
            int64_t fruitless = 0;
            const ItemSet items = reader.index.items_tagged_by(actor);
            reader.index.descend(items, reader.index.highest_item(), [&](ItemNumber number) {
                const auto item = reader.items.item(number);
                bool credited = false;
                for (const Tagging& tagging : item.taggings()) {
                    credited |= tagging.actor == actor &&
                                credit(item.key, reader.vocabulary.root_of(tagging.tag), tagging);
                }
                fruitless += credited ? 0 : 1;
                return !is_trusted(actor) && fruitless < kMaxItemsWithNothingAccepted;
            });
        });
    }
    return place->second;
}

bool Policy::reviews_new_tags(Source source, std::optional<std::string_view> actor) {
    return source == Source::User && actor && settings().trust_after > 0 && !is_trusted(*actor);
}

void Policy::flush() {
    for (const auto& [actor, rate] : std::exchange(rate_by_actor_, {})) {
        tables_.rate_buckets.add(actor, rate.added, current_time(), rate_period(),
                                 rate_period_start_.value());
        tables_.store.advance();
    }
}

}  // namespace tagging
