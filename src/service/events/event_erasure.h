// Taking a person or a tenant out of the events already written, the writer's own included.
//
// The writer holds the tenant for a sweep.
#pragma once

#include "service/write/writer.h"

namespace tagging {

bool events_name_actor(pg::Store& store, std::string_view tenant, std::string_view actor);

// Makes the actor NULL as `actor` and as `added_by`, the only places where events name people.
// `on_item` is told the item of each event that was about one of the actor's taggings.
void scrub_actor_from_events(Writer& writer, std::string_view actor,
                             const std::function<void(std::string_view)>& on_item);

void drop_events_of_tenant(Writer& writer);

}  // namespace tagging
