#include "service/moderation/blocklist.h"

#include <set>

#include "service/moderation/review.h"
#include "service/write/sweeps.h"

namespace tagging {
namespace {

constexpr size_t kMaxEntriesInCall = 100000;

void emit_about_entry(Writer& writer, std::string_view kind, const BlockedName& entry, Actor actor) {
    JsonObject detail;
    detail.add("name", entry.spelling).add("prefix", entry.is_prefix);
    writer.emit({.kind = kind, .actor = actor, .detail = detail.text()});
}

// Blocking a synonym, or a merged tag's name, does not hide the tag that it leads to.
void collect_named_roots(Writer& writer, const BlockedName& entry, std::set<TagId>& roots) {
    const Prefix prefix = entry.is_prefix ? Prefix::of_typed(entry.spelling) : Prefix();
    const auto collect = [&](const Name& name) {
        const TagHead& tag = writer.vocabulary().tag(name.tag);
        if (!name.is_synonym && !tag.merged_into &&
            (prefix.matches(tag.slug, tag.name) || prefix.matches(slug_of(name.spelling), name.spelling))) {
            roots.insert(tag.id);
        }
    };
    TagTable& tags = writer.tables().tags;
    tags.for_each_name_from(entry.identity, [&](const Name& name) {
        const bool matches =
            entry.is_prefix ? name.identity.starts_with(entry.identity) : name.identity == entry.identity;
        if (matches) {
            collect(name);
        }
        return matches;
    });
    std::ranges::for_each(tags.names_that_gained_minus(entry.identity), collect);
}

}  // namespace

std::vector<BlockedName> blocklist_entries(const pg::Texts& names, bool prefixes) {
    check_count(names.size(), kMaxEntriesInCall, "names in one call");
    std::vector<BlockedName> entries;
    for (const std::optional<std::string_view>& name : names) {
        pg::check_for_interrupts();
        if (!name || is_blank(*name)) {
            continue;
        }
        std::string identity = prefixes ? Prefix::of_typed(*name).identity : identity_of(slug_of(*name));
        if (identity.empty()) {
            throw Error(sqlstate::kBadArgument,
                        concat("prefix ", in_quotes(*name), " would block every tag"));
        }
        std::string spelling(trim_name(*name));
        if (prefixes && Prefix::of_typed(spelling) != Prefix::of_typed(*name)) {
            spelling += ' ';  // it ends a word
        }
        entries.push_back({{}, 0, prefixes, std::move(identity), std::move(spelling)});
    }
    return entries;
}

// Other writers wait, so that none adds a tag without having seen the new entries.
std::vector<Tag> block_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor) {
    const auto has_new_entry = [&](Reader& reader) {
        return std::ranges::any_of(entries,
                                   [&](const BlockedName& one) { return !reader.blocklist.find(one); });
    };
    if (!sweep_has_work(tenant, Right::Curate, has_new_entry)) {
        return {};
    }
    std::vector<Tag> hidden;
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
        note_use_of_rules(writer.store(), writer.tenant());
        std::set<TagId> roots;
        for (const BlockedName& entry : entries) {
            if (!writer.tables().blocklist.find(entry)) {
                writer.tables().blocklist.add(entry);
                emit_about_entry(writer, "name_blocked", entry, actor);
                collect_named_roots(writer, entry, roots);
            }
        }
        for (const TagId root : roots) {
            if (Tag tag = writer.load_tag(root); decide(writer, tag, Decision::Hide, actor)) {
                hidden.push_back(std::move(tag));
            }
        }
    });
    std::ranges::sort(hidden, {}, &Tag::slug);
    return hidden;
}

void unblock_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor) {
    write_tenant(tenant, Right::Curate, Hold::Curate, IfMissing::Skip, [&](Writer& writer) {
        for (const BlockedName& entry : entries) {
            if (const auto stored = writer.tables().blocklist.find(entry)) {
                writer.tables().blocklist.erase(*stored);
                writer.store().advance();
                emit_about_entry(writer, "name_unblocked", *stored, actor);
            }
        }
    });
}

}  // namespace tagging
