#include "storage/outbox/consumers.h"

#include "storage/tenants/tenants.h"

extern "C" {
#include <access/xlog.h>
#include <utils/acl.h>
}

namespace tagging {
namespace {

int64_t this_cluster() {
    return static_cast<int64_t>(GetSystemIdentifier());
}

// InvalidOid if the consumer came from another cluster, and this one has no role of its owner's name.
Oid owner_of(const Consumer& consumer) {
    if (consumer.owner_cluster == this_cluster()) {
        return consumer.owner_oid.value_or(InvalidOid);
    }
    return pg::call([&] { return get_role_oid(consumer.owner.c_str(), true); });
}

void set_owner(Consumer& consumer, Oid role) {
    consumer.owner_oid = role;
    consumer.owner_cluster = this_cluster();
    consumer.owner = consumer.current_owner_name();
}

Consumer new_consumer(std::string_view name) {
    Consumer consumer;
    consumer.name = name;
    consumer.created_at = current_time();
    set_owner(consumer, GetUserId());
    return consumer;
}

}  // namespace

bool Consumer::is_owned_by_caller() const {
    return owner_of(*this) == GetUserId();
}

std::string Consumer::current_owner_name() const {
    const Oid role = owner_of(*this);
    const char* current = pg::call([&] { return GetUserNameFromId(role, true); });
    return current != nullptr ? current : owner;
}

std::optional<Consumer> find_consumer(pg::Store& store, std::string_view name) {
    return store.find<Consumer>(pg::Where().is(name));
}

std::vector<Consumer> all_consumers(pg::Store& store) {
    return store.all<Consumer>(pg::Where());
}

void add_consumer_unless_taken(pg::Store& store, std::string_view name) {
    Consumer made = new_consumer(name);
    store.in_turn<Consumer>(0, [&] {
        if (!store.is_taken<Consumer>(pg::Where().is(name))) {
            store.insert(made);
        }
    });
}

Consumer lock_or_add_consumer(pg::Store& store, std::string_view name) {
    for (;;) {
        if (std::optional<Consumer> consumer = store.find_and_lock<Consumer>(pg::Where().is(name))) {
            return std::move(*consumer);
        }
        Consumer made = new_consumer(name);
        store.insert_if_absent<Consumer>(0, pg::Where().is(name), [&] { store.insert(made); });
    }
}

void store_ack(pg::Store& store, Consumer& consumer, Seq seq) {
    if (const Oid role = owner_of(consumer); OidIsValid(role)) {
        set_owner(consumer, role);
    }
    consumer.acked_seq = seq;
    consumer.acked_at = current_time();
    store.update(consumer);
}

bool erase_consumer(pg::Store& store, std::string_view name,
                    const std::function<void(const Consumer&)>& check) {
    const auto consumer = store.find_and_lock<Consumer>(pg::Where().is(name), LockTupleExclusive);
    if (consumer) {
        check(*consumer);
        store.erase(*consumer);
    }
    return consumer.has_value();
}

}  // namespace tagging
