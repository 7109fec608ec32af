#include "service/events/event_erasure.h"

#include "storage/outbox/outbox.h"

namespace tagging {
namespace {

std::string without_actor(std::string_view packed, std::string_view actor,
                          const std::function<void(std::string_view)>& on_item) {
    EventPacker packer;
    unpack_events(packed, [&](Event event) {
        if (event.actor == actor) {
            event.actor.reset();
        }
        if (event.tagging && event.tagging->added_by == actor) {
            on_item(event.item.value());
            event.tagging->added_by.reset();
        }
        packer.add(event);
    });
    return packer.packed();
}

}  // namespace

bool events_name_actor(pg::Store& store, std::string_view tenant, std::string_view actor) {
    bool found = false;
    rewrite_events_of(store, tenant, [&](std::string_view packed) {
        found = found || (packed.find(actor) != std::string_view::npos &&
                          without_actor(packed, actor, [](std::string_view) {}) != packed);
        return std::nullopt;
    });
    return found;
}

void scrub_actor_from_events(Writer& writer, std::string_view actor,
                             const std::function<void(std::string_view)>& on_item) {
    writer.flush();
    rewrite_events_of(writer.store(), writer.tenant().name,
                      [&](std::string_view packed) -> std::optional<std::string> {
                          if (packed.find(actor) == std::string_view::npos) {
                              return std::nullopt;
                          }
                          std::string scrubbed = without_actor(packed, actor, on_item);
                          return scrubbed == packed ? std::nullopt : std::optional(std::move(scrubbed));
                      });
}

void drop_events_of_tenant(Writer& writer) {
    writer.flush();
    rewrite_events_of(writer.store(), writer.tenant().name, [](std::string_view) { return std::string(); });
}

}  // namespace tagging
