#include "service/vocabulary/repointing.h"

#include <algorithm>
#include <set>

#include "service/read/seen_names.h"
#include "service/read/taggings.h"
#include "service/vocabulary/curation.h"
#include "service/vocabulary/implications.h"
#include "service/vocabulary/merges.h"
#include "service/vocabulary/names.h"
#include "service/write/sweeps.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

// Writers of these items wait for the batch.
constexpr size_t kItemsPerBatch = 2000;

// One call can have applied both tags. With one id, events could not tell those two taggings apart, so
// the one that the view taggings does not show is dropped. If it was typed in another way, a split may need
// it, and it gets the next free microsecond instead.
void part_twins(ItemEdit& edit, const Merge& merge) {
    std::vector<Tagging> pair_members;
    const auto is_member = [&](const Tagging& one) { return one.tag == merge.from || one.tag == merge.into; };
    std::ranges::copy_if(edit.taggings(), std::back_inserter(pair_members), is_member);
    const auto call_of = [](const Tagging& one) { return std::tuple(one.added_at, one.giver()); };
    std::ranges::stable_sort(pair_members, {},
                             [&](const Tagging& one) { return std::tuple(call_of(one), one.precedence()); });
    std::set<Microseconds> times;
    std::ranges::transform(pair_members, std::inserter(times, times.end()), &Tagging::added_at);
    bool has_twins = false;
    edit.revise([&](Tagging& one, const TagHead& /*unused*/) {
        if (!is_member(one)) {
            return true;
        }
        const Tagging& shown = *std::ranges::lower_bound(pair_members, call_of(one), {}, call_of);
        if (shown.tag == one.tag) {
            return true;
        }
        has_twins = true;
        while (!times.insert(++one.added_at).second) {
        }
        return one.spelling != shown.spelling;
    });
    // A tag_removed would say that the tag had left the item.
    if (has_twins) {
        edit.restate();
    }
}

// Other taggings that become duplicates are kept, since their dates still order searches.
size_t repoint_items(Writer& writer, const Merge& merge, size_t limit) {
    const auto select = [&](Reader& reader) {
        return items_with_taggings_of(reader, std::array{merge.from});
    };
    const std::vector<ItemNumber> items = find_items(writer, select, limit);
    sweep_items(writer, items, {}, [&](ItemEdit& edit) { part_twins(edit, merge); });
    writer.emit_no_events();
    sweep_items(writer, items, {}, [&](ItemEdit& edit) {
        edit.revise([&](Tagging& tagging, const TagHead& /*unused*/) {
            tagging.tag = tagging.tag == merge.from ? merge.into : tagging.tag;
            return true;
        });
    });
    return items.size();
}

// Before any tagging is re-pointed, since only those tell who saw the merged tag.
void hand_over_names(Writer& writer, const Merge& merge) {
    const bool was_private =
        !is_seen_by_everyone(writer.store(), writer.tenant(), writer.load_tag(merge.from));
    for (Name& name : writer.tables().tags.names_of(merge.from)) {
        writer.drop_name(name);
        name.tag = merge.into;
        name.is_synonym = true;
        name.is_private = name.is_private || was_private;
        writer.add_name(std::move(name));
    }
}

void finish(Writer& writer, Merge& merge) {
    hand_over_names(writer, merge);  // of a merge that 0.1.0 sealed
    repoint_items(writer, merge, SIZE_MAX);
    copy_rows_about_tag(writer.store(), merge.tenant, merge.from, merge.into);
    retire_implications(writer, merge.from, merge.into);
    retire_tag(writer, merge.from);
    writer.tables().merges.set_state(merge, MergeState::Finished);
}

bool has_items_left(pg::Store& store, const Tenant& tenant, const Merge& merge) {
    bool found = false;
    read_tenant(store, tenant.name, [&](Reader& reader) {
        reader.index.ascend(items_with_taggings_of(reader, {&merge.from, 1}), 0, [&](ItemNumber /*unused*/) {
            found = true;
            return false;
        });
    });
    return found;
}

// Only the last step blocks writers: one that began before the merge may still apply the merged tag.
std::optional<Hold> hold_for_next_step(std::string_view name) {
    pg::Store store(pg::Access::Read);
    const std::optional<Tenant> tenant = find_tenant(store, name);
    std::optional<Hold> hold;
    if (const std::optional<Merge> merge = tenant ? merge_due(store, tenant->id) : std::nullopt) {
        const bool last = merge->state == MergeState::Sealed && !has_items_left(store, *tenant, *merge);
        hold = last ? Hold::Sweep : Hold::Curate;
    }
    store.close();
    return hold;
}

}  // namespace

// Merges are taken in order, so nothing still points to the merged tag.
std::optional<Merge> merge_due(pg::Store& store, TenantId tenant) {
    const std::optional<Merge> oldest = MergeTable(store, tenant).oldest_in_force();
    return oldest && !can_be_undone(*oldest, settings_of(store, tenant)) ? oldest : std::nullopt;
}

bool repoint_batch(std::string_view tenant) {
    require_right(Right::Own, tenant);
    const std::optional<Hold> hold = hold_for_next_step(tenant);
    return hold && write_tenant(tenant, Right::Own, *hold, IfMissing::Skip, [&](Writer& writer) {
               std::optional<Merge> merge = merge_due(writer.store(), writer.tenant().id);
               if (!merge) {
                   return;
               }
               if (merge->state == MergeState::Open) {
                   hand_over_names(writer, *merge);
                   writer.tables().merges.set_state(*merge, MergeState::Sealed);
                   emit_about_merge(writer, "merge_sealed", *merge, {});
               } else if (hold == Hold::Sweep) {
                   finish(writer, *merge);
               } else {
                   repoint_items(writer, *merge, kItemsPerBatch);
               }
           });
}

}  // namespace tagging
