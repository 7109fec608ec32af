#include "service/vocabulary/groups.h"

#include "service/read/taggings.h"
#include "service/write/sweeps.h"

namespace tagging {
namespace {

// Each write of the tenant reads them all.
constexpr size_t kMaxGroupsOfTenant = 500;

constexpr size_t kMaxItemsNamed = 5;

Prefix prefix_of_group(std::string_view typed) {
    Prefix prefix = Prefix::of_typed(typed);
    if (prefix.identity.empty()) {
        throw Error(sqlstate::kBadArgument, "the prefix of a group must not be blank", {},
                    R"(Give the start of its tags' names, as in "priority:".)");
    }
    return prefix;
}

ItemSet items_with_two_members(Reader& reader, const Group& group) {
    std::vector<bool> has_one(reader.index.highest_item() + 1);
    UnionBuilder with_two;
    for (const TagId root : reader.vocabulary.with_prefix(group.prefix)) {
        reader.index.ascend(carriers_of(reader, root), 0, [&](ItemNumber item) {
            if (has_one.at(item)) {
                with_two.add(item);
            }
            has_one[item] = true;
            return true;
        });
    }
    return std::move(with_two).finish();
}

// The same among the items of one member.
ItemSet items_with_rival_of(Reader& reader, const Group& group, TagId member) {
    std::vector<TagId> rivals;
    for (const TagId root : reader.vocabulary.with_prefix(group.prefix)) {
        if (root != member) {
            std::ranges::copy(reader.vocabulary.members_of(root), std::back_inserter(rivals));
        }
    }
    return intersection_of({carriers_of(reader, member), reader.index.items_with_any(rivals)});
}

bool is_implied(TenantTables& tables, Vocabulary& vocabulary, TagId root) {
    return !StoredImplications(tables.implications, vocabulary).neighbours(root, Link::Implying).empty();
}

bool has_implied_member(TenantTables& tables, Vocabulary& vocabulary, const Group& group) {
    return !tables.implications.is_empty() &&
           std::ranges::any_of(vocabulary.with_prefix(group.prefix),
                               [&](TagId root) { return is_implied(tables, vocabulary, root); });
}

// The member is not named, since it may be hidden.
[[noreturn]] void fail_on_implied_member(const Group& group) {
    throw refusal_by("implied_member", {},
                     concat("group ", in_quotes(group.spelling), " would have a tag that is implied"),
                     "An item could then have two tags of that group.",
                     "Remove the implication first. The view tagging.implications lists them.");
}

// `items` has one more than are named, if there are more.
void refuse_if_any(Writer& writer, const Group& group, std::span<const ItemNumber> items, std::string hint) {
    if (items.empty()) {
        return;
    }
    std::string keys;
    for (const ItemNumber item : items.first(std::min(items.size(), kMaxItemsNamed))) {
        keys += concat(keys.empty() ? "" : ", ", in_quotes(writer.tables().items.item(item).key));
    }
    throw refusal_by(
        "two_in_group", {},
        concat(items.size() > 1 ? "items " : "item ", keys, items.size() > kMaxItemsNamed ? " and more" : "",
               " would have two tags of group ", in_quotes(group.spelling)),
        {}, std::move(hint));
}

// A tracked column is the truth, a model never displaces a person, and a hidden tag must not cost a visible
// one.
void keep_latest_member(const Group& group, ItemEdit& edit) {
    std::tuple<bool, bool, bool, Microseconds> best{false, false, false, INT64_MIN};
    TagId kept = 0;
    edit.revise([&](const Tagging& tagging, const TagHead& root) {
        const std::tuple claim{edit.tracked().has_column_for(tagging.source), !tagging.by_model(),
                               root.state == TagState::Visible, tagging.added_at};
        if (tagging.active() && group.contains(root) && claim >= best) {
            best = claim;
            kept = root.id;
        }
        return true;
    });
    edit.revise([&](const Tagging& tagging, const TagHead& root) {
        const bool goes = tagging.active() && root.id != kept && group.contains(root);
        if (goes) {
            edit.tracked().require_free(tagging.source);
        }
        return !goes;
    });
}

int64_t settle_items(Writer& writer, const Group& group, bool resolve, Actor actor) {
    const std::vector<ItemNumber> items = find_items(
        writer, [&](Reader& reader) { return items_with_two_members(reader, group); },
        resolve ? SIZE_MAX : kMaxItemsNamed + 1);
    if (!resolve) {
        refuse_if_any(writer, group, items, "With resolve => true, each item keeps its latest.");
    }
    return sweep_items(writer, items, actor, [&](ItemEdit& edit) { keep_latest_member(group, edit); });
}

void emit_about_group(Writer& writer, std::string_view kind, const Group& group, Actor actor) {
    JsonObject detail;
    detail.add("prefix", group.spelling).add("on_conflict", group.on_conflict());
    writer.emit({.kind = kind, .actor = actor, .detail = detail.text()});
}

}  // namespace

int64_t define_group(std::string_view tenant, std::string_view typed, bool rejects, bool resolve,
                     Actor actor) {
    const Prefix prefix = prefix_of_group(typed);
    // As a part of a name, the star of a query would make a group that never applies.
    if (trim_name(typed).ends_with('*')) {
        throw Error(sqlstate::kBadArgument,
                    concat("the prefix of a group must not end in a star: ", in_quotes(typed)), {},
                    R"(Leave the star out, as in "priority:".)");
    }
    // A space at the end can be the separator.
    const std::string_view spelling = Prefix::of_typed(trim_name(typed)) == prefix ? trim_name(typed) : typed;
    const auto is_new = [&](Reader& reader) {
        return std::ranges::none_of(reader.groups.all(), [&](const Group& group) {
            return group.prefix == prefix && group.rejects == rejects;
        });
    };
    if (!resolve && !sweep_has_work(tenant, Right::Curate, is_new)) {
        return 0;
    }
    int64_t changed = 0;
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
        note_use_of_rules(writer.store(), writer.tenant());
        std::vector<Group> groups = writer.tables().groups.all();
        const auto known = std::ranges::find(groups, prefix, &Group::prefix);
        if (known == groups.end() && groups.size() >= kMaxGroupsOfTenant) {
            throw Error(sqlstate::kPastLimit,
                        concat("a tenant cannot have more than ", kMaxGroupsOfTenant, " groups"));
        }
        Group group = known != groups.end() ? *known : Group{{}, 0, prefix, std::string(spelling), !rejects};
        if (has_implied_member(writer.tables(), writer.vocabulary(), group)) {
            fail_on_implied_member(group);
        }
        changed = settle_items(writer, group, resolve, actor);
        if (std::exchange(group.rejects, rejects) != rejects) {
            known != groups.end() ? writer.tables().groups.update(group) : writer.tables().groups.add(group);
            emit_about_group(writer, "group_defined", group, actor);
        }
    });
    return changed;
}

bool drop_group(std::string_view tenant, std::string_view typed, Actor actor) {
    const Prefix prefix = prefix_of_group(typed);
    const auto is_defined = [&](Reader& reader) {
        return std::ranges::count(reader.groups.all(), prefix, &Group::prefix) > 0;
    };
    if (!sweep_has_work(tenant, Right::Curate, is_defined)) {
        return false;
    }
    bool dropped = false;
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        for (const Group& group : writer.tables().groups.all()) {
            if (group.prefix == prefix) {
                writer.tables().groups.erase(group);
                emit_about_group(writer, "group_dropped", group, actor);
                dropped = true;
            }
        }
    });
    return dropped;
}

Hold hold_to_change(std::string_view name, const ChangedTag& changed) {
    require_right(Right::Curate, name);
    pg::Store store(pg::Access::Read);
    bool joins = false;
    if (const std::optional<Tenant> tenant = find_tenant(store, name); tenant && tenant->has_rules) {
        TenantTables tables{store, tenant->id};
        VocabularyTables source(store, tenant->id);
        Vocabulary vocabulary(source);
        const std::optional<TagHead> tag = changed(tables, vocabulary);
        joins = tag && Groups(tables.groups.all()).contains(*tag);
    }
    store.close();
    return joins ? Hold::Sweep : Hold::Curate;
}

Hold hold_to_merge_into(std::string_view tenant, std::string_view target) {
    return hold_to_change(tenant, [&](TenantTables& /*tables*/, Vocabulary& vocabulary) {
        const TagHead* root = vocabulary.find(target);
        return root != nullptr ? std::optional(*root) : std::nullopt;
    });
}

void check_groups_of(Writer& writer, TagId tag) {
    const TagHead root = writer.vocabulary().root_of(tag);
    if (!writer.policy().groups().contains(root)) {
        return;
    }
    // This waits only if another curator got in between hold_to_change and the hold.
    writer.hold_alone();
    for (const Group& group : writer.policy().groups().all) {
        if (group.contains(root)) {
            if (is_implied(writer.tables(), writer.vocabulary(), root.id)) {
                fail_on_implied_member(group);
            }
            const auto select = [&](Reader& reader) { return items_with_rival_of(reader, group, root.id); };
            refuse_if_any(writer, group, find_items(writer, select, kMaxItemsNamed + 1),
                          "Take one of the two off those items first, for example with tagging.retag.");
        }
    }
}

void report_broken_groups(Reader& reader, const std::function<void(const std::string&)>& report) {
    for (const Group& group : reader.groups.all()) {
        if (has_implied_member(reader, reader.vocabulary, group)) {
            report(concat("group ", in_quotes(group.spelling), " has a tag that is implied"));
        }
        if (const int64_t items = reader.index.count(items_with_two_members(reader, group)); items > 0) {
            report(concat("group ", in_quotes(group.spelling), " has two tags on ", items,
                          items > 1 ? " items" : " item"));
        }
    }
}

}  // namespace tagging
