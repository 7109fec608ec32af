#include "service/vocabulary/merges.h"

#include "service/read/taggings.h"
#include "service/tracking/name_changes.h"
#include "service/vocabulary/curation.h"
#include "service/vocabulary/groups.h"
#include "service/vocabulary/implications.h"
#include "service/vocabulary/names.h"

namespace tagging {
namespace {

constexpr Microseconds kDay = Microseconds{24} * 60 * 60 * 1000 * 1000;

// A repeated call returns the id of the merge that it made before.
int64_t earlier_merge_of(Writer& writer, std::string_view name) {
    const TagId tag = name_serving(writer, TypedName(name)).value().tag;
    for (const Merge& merge : writer.tables().merges.in_force()) {
        if (merge.from == tag) {
            return merge.id;
        }
    }
    throw Error(sqlstate::kBadArgument, concat("cannot merge tag ", in_quotes(name), " into itself"),
                concat("Both names lead to tag ", in_quotes(writer.vocabulary().root_of(tag).slug), "."));
}

void undo(Writer& writer, Merge& merge, Actor actor) {
    if (!can_be_undone(merge, writer.settings())) {
        throw Error(sqlstate::kNotReady, concat("merge ", merge.id, " can no longer be undone"),
                    concat("It is older than merge_undo_days, which is ",
                           writer.settings().merge_undo_days.value(), ", or its tags were deleted."));
    }
    Tag tag = writer.load_tag(merge.from);
    // Its names may have been removed since, or given to the root.
    claim_own_names(writer, tag, OldNames::Keep);
    tag.merged_into.reset();
    writer.save_tag(tag);
    writer.tables().merges.set_state(merge, MergeState::Undone);
    emit_about_merge(writer, "merge_undone", merge, actor);
    writer.redirections().note_parted(merge.from, merge.into);
    follow_name_changes(writer);
    check_groups_of(writer, tag.id);
}

}  // namespace

bool can_be_undone(const Merge& merge, const Settings& settings) {
    return merge.state == MergeState::Open &&
           current_time() - merge.merged_at < settings.merge_undo_days.value() * kDay;
}

void emit_about_merge(Writer& writer, std::string_view kind, const Merge& merge, Actor actor) {
    const TagHead& from = writer.vocabulary().tag(merge.from);
    JsonObject detail;
    detail.add("merge_id", merge.id).add("from_tag_id", from.id).add("from_tag", from.slug);
    detail.add("from_name", from.name).add("from_state", state_name(from));
    emit_about_tag(writer, kind, writer.load_tag(merge.into), actor, detail);
}

int64_t merge_roots(Writer& writer, Tag from, const Tag& into, Actor actor) {
    merge_with_implications(writer, from.id, into.id, [&] {
        from.merged_into = into.id;
        writer.save_tag(from);
    });
    const Merge merge = writer.tables().merges.add(from.id, into.id, current_time());
    emit_about_merge(writer, "tags_merged", merge, actor);
    check_groups_of(writer, merge.into);
    return merge.id;
}

int64_t merge_tags(std::string_view tenant, std::string_view from, std::string_view into, Actor actor) {
    int64_t id = 0;
    curate_tag(tenant, from, hold_to_merge_into(tenant, into), [&](Writer& writer, const Tag& source) {
        const Tag target = existing_tag(writer, into);
        id = source.id == target.id ? earlier_merge_of(writer, from)
                                    : merge_roots(writer, source, target, actor);
    });
    return id;
}

void undo_merge(std::string_view tenant, int64_t id, Actor actor) {
    std::optional<Merge> merge;
    const Hold hold = hold_to_change(tenant, [&](TenantTables& tables, Vocabulary& vocabulary) {
        const std::optional<Merge> found = tables.merges.find(id);
        return found ? std::optional(vocabulary.tag(found->from)) : std::nullopt;
    });
    write_tenant(tenant, Right::Curate, hold_to_redirect(tenant, hold), IfMissing::Skip, [&](Writer& writer) {
        merge = writer.tables().merges.find(id);
        if (merge && merge->state != MergeState::Undone) {
            undo(writer, *merge, actor);
        }
    });
    if (!merge) {
        throw Error(sqlstate::kMissing, concat("merge ", id, " does not exist"));
    }
}

}  // namespace tagging
