#include "service/write/settings.h"

#include "core/base/json.h"
#include "core/names/name.h"
#include "service/write/writer.h"

namespace tagging {
namespace {

struct Range {
    double least;
    double most;
};

// Visits each setting with its name and the range of its values.
template <typename Visit>
void for_each_setting(const Settings& settings, Visit visit) {
    visit("max_tags_per_item", settings.max_tags_per_item, Range{1, kMaxTagsPerItem});
    visit("max_tag_length", settings.max_tag_length, Range{1, kMaxSlugCharacters});
    visit("auto_apply_confidence", settings.auto_apply_confidence, Range{0, 1});
    visit("managed", settings.managed, Range{0, 1});
    visit("trust_after", settings.trust_after, Range{0, 1000});
    visit("flags_to_hide", settings.flags_to_hide, Range{0, 10000});
    visit("rate_limit", settings.rate_limit, Range{0, 1000000});
    visit("rate_period_seconds", settings.rate_period_seconds, Range{1, 86400});
    visit("merge_undo_days", settings.merge_undo_days, Range{0, 36500});
}

}  // namespace

void check_ranges(const Settings& settings) {
    for_each_setting(settings, [](std::string_view name, const auto& value, Range range) {
        if (value && !(*value >= range.least && *value <= range.most)) {
            throw Error(sqlstate::kBadArgument,
                        concat(name, " must be between ", static_cast<int64_t>(range.least), " and ",
                               static_cast<int64_t>(range.most)));
        }
    });
}

Settings configure(std::optional<std::string_view> tenant, const Settings& given) {
    check_ranges(given);
    Settings in_force;
    if (tenant) {
        write_tenant(*tenant, Right::Curate, Hold::Write, IfMissing::Create, [&](Writer& writer) {
            if (store_settings(writer.store(), writer.tenant().id, given)) {
                JsonObject detail;
                for_each_setting(given, [&](std::string_view name, const auto& value, Range /*unused*/) {
                    if (value) {
                        detail.add(name, *value);
                    }
                });
                writer.emit({.kind = "tenant_configured", .detail = detail.text()});
            }
            in_force = writer.settings();
        });
    } else {
        require_right_on_all_tenants(Right::Curate);
        require_writable();
        pg::Store store(pg::Access::Write);
        store_settings(store, Settings::kDefaults, given);
        in_force = settings_of(store, Settings::kDefaults);
        store.close();
    }
    return in_force;
}

}  // namespace tagging
