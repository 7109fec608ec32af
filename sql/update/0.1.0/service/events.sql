ALTER TABLE tagging_internal.consumers ADD owner_oid oid, ADD owner_cluster bigint;

-- A consumer whose owner is already gone gets the OID 0, which no role has.
UPDATE tagging_internal.consumers
SET owner_oid = coalesce((SELECT oid FROM pg_roles WHERE rolname = owner), 0),
    owner_cluster = (SELECT system_identifier FROM pg_control_system());
