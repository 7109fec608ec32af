#include "storage/tables/settings.h"

namespace tagging {
namespace {

void override_settings(Settings& settings, Settings overrides) {
    const auto fill_in = [&](auto&... into) {
        std::apply([&](const auto&... from) { ((into = from ? from : into), ...); }, overrides.values());
    };
    std::apply(fill_in, settings.values());
}

}  // namespace

Settings settings_of(pg::Store& store, TenantId tenant) {
    Settings settings;
    settings.max_tags_per_item = 50;
    settings.max_tag_length = 50;
    settings.auto_apply_confidence = 0.9;
    settings.managed = false;
    settings.trust_after = 0;
    settings.flags_to_hide = 5;
    settings.rate_limit = 0;
    settings.rate_period_seconds = 60;
    settings.merge_undo_days = 30;
    for (const TenantId level : {Settings::kDefaults, tenant}) {
        if (const auto configured = store.find<Settings>(pg::Where().is(level))) {
            override_settings(settings, *configured);
        }
    }
    return settings;
}

bool store_settings(pg::Store& store, TenantId tenant, const Settings& given) {
    const pg::Where own = pg::Where().is(tenant);
    for (;;) {
        std::optional<Settings> stored = store.find_and_lock<Settings>(own);
        Settings before = stored.value_or(Settings{});
        Settings after = before;
        after.tenant = tenant;
        override_settings(after, given);
        if (after.values() == before.values()) {
            return false;
        }
        if (stored) {
            store.update(after);
            store.advance();
            return true;
        }
        if (store.insert_if_absent<Settings>(tenant, own, [&] { store.insert(after); })) {
            return true;
        }
    }
}

}  // namespace tagging
