#include "service/import/import_trial.h"

#include "core/names/name.h"
#include "service/import/import_tags.h"
#include "service/write/settings.h"

namespace tagging {
namespace {

// Holds the tenant as the import will, so that its rules stay. One that is missing is tried as an empty one.
void try_on_tenant(const ImportPlan& plan, const std::function<void(Writer&)>& attempt) {
    constexpr TenantId kIdOfNoTenant = -1;
    require_right(plan.right_needed(), plan.tenant());
    HeldTenant missing;
    missing.id = kIdOfNoTenant;
    missing.name = plan.tenant();
    missing.is_new = true;
    pg::Store store(pg::Access::Write);
    Writer writer(store, hold_tenant(store, plan.tenant(), Hold::Curate, IfMissing::Skip).value_or(missing));
    attempt(writer);
    store.close();
}

ItemEdit trial_edit(Writer& writer, std::string_view key) {
    const HeldTenant& tenant = writer.tenant();
    std::optional<Item> item = tenant.is_new ? std::nullopt : writer.tables().items.find(key);
    return {writer, item ? std::move(*item) : blank_item(tenant.id, key), {}};
}

// Raises the limit in `settings` until the row fits, if that is what it takes.
void apply_with_room(Writer& writer, ImportTags& tags, const ImportRow& row, ItemEdit& edit,
                     Settings& settings) {
    for (Settings raised = settings;; writer.policy().suppose(raised)) {
        try {
            tags.apply(row, edit);
            settings = raised;
            return;
        } catch (const Error& error) {
            const int32_t limit = ++raised.max_tags_per_item.value();
            if (error.state != sqlstate::kPastLimit || limit > kMaxTagsPerItem + 1 ||
                limit > std::ssize(edit.taggings()) + 1) {
                writer.policy().suppose(settings);
                throw;
            }
        }
    }
}

}  // namespace

// The rows that remain may give a new tag another name or state, so they are tried again until all pass.
void drop_refused_rows(ImportPlan& plan, ImportReport& report) {
    for (int64_t before = 0; plan.rows() != 0 && plan.rows() != before;) {
        before = plan.rows();
        ImportPlan passed(plan.tenant());
        bool past_limit = false;
        try_on_tenant(plan, [&](Writer& writer) {
            ImportTags tags(writer, plan);
            plan.for_each_item([&](ImportItem& item) {
                ItemEdit edit = trial_edit(writer, item.key);
                keep_rows(
                    item, [&](const ImportRow& row) { tags.apply(row, edit); },
                    [&](const ImportRow& row, const Error& error) {
                        report.reject(label_of(plan.tenant(), item.key, row), error);
                        past_limit = past_limit || is_past_limit(error);
                    });
                passed.add(item, report);
            });
        });
        if (past_limit) {
            report_needed_limits(plan, report);
        }
        plan.close();
        plan = std::move(passed);
    }
}

void report_needed_limits(ImportPlan& plan, ImportReport& report) {
    try_on_tenant(plan, [&](Writer& writer) {
        const Settings actual = writer.settings();
        Settings needed = actual;
        needed.max_tag_length = kMaxSlugCharacters;
        needed.rate_limit = 0;
        writer.policy().suppose(needed);
        ImportTags tags(writer, plan);
        plan.for_each_item([&](ImportItem& item) {
            ItemEdit edit = trial_edit(writer, item.key);
            keep_rows(
                item, [&](const ImportRow& row) { apply_with_room(writer, tags, row, edit, needed); },
                [](const ImportRow&, const Error&) {});
        });
        if (tags.longest_new_slug() > actual.max_tag_length) {
            report.note_need("max_tag_length", tags.longest_new_slug(), kMaxSlugCharacters);
        }
        if (needed.max_tags_per_item > actual.max_tags_per_item) {
            report.note_need("max_tags_per_item", needed.max_tags_per_item.value(), kMaxTagsPerItem);
        }
    });
}

}  // namespace tagging
