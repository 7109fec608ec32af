CREATE OR REPLACE FUNCTION tagging.configure_events(retention interval = NULL) RETURNS interval
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT pg_has_role('pg_database_owner', 'USAGE') THEN
        RAISE EXCEPTION 'permission denied for the tagging service'
            USING ERRCODE = 'insufficient_privilege', DETAIL = 'Only superusers and the database''s owner may do this.';
    END IF;
    IF retention NOT BETWEEN interval '0' AND interval '1000 years' THEN
        RAISE EXCEPTION 'retention must be between 0 and 1000 years' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    IF retention IS NOT NULL THEN
        INSERT INTO tagging_internal.event_settings VALUES (true, configure_events.retention)
        ON CONFLICT (only_row) DO UPDATE SET retention = excluded.retention;
    END IF;
    RETURN coalesce((SELECT s.retention FROM tagging_internal.event_settings s), interval '7 days');
END
$$;
COMMENT ON FUNCTION tagging.configure_events IS
    'Sets how long maintain keeps events that every consumer has acknowledged, and returns the time in force.';

CREATE OR REPLACE FUNCTION tagging_internal.number_events() RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_number_events' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.number_events IS 'Numbers a batch of events. True if there may be more.';

CREATE OR REPLACE FUNCTION tagging_internal.prune_events(written_before timestamptz) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_prune_events' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.prune_events IS
    'Deletes a batch of old events that no consumer needs. True if there may be more.';

-- The new shard's consumers replay a moved tenant's events. If the middle ones went first, they would end up wrong.
CREATE OR REPLACE FUNCTION tagging_internal.may_prune_events() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    moved CONSTANT text := (SELECT min(name) FROM tagging_internal.tenants
                            WHERE (tagging_internal.presences())[presence + 1] IN ('copying', 'leaving'));
BEGIN
    IF moved IS NOT NULL THEN
        RAISE NOTICE 'left the events for the next run, since tenant "%" is being moved', moved;
    END IF;
    RETURN moved IS NULL;
END
$$;
COMMENT ON FUNCTION tagging_internal.may_prune_events IS 'False while a tenant is being moved off this shard.';

CREATE OR REPLACE FUNCTION tagging_internal.tenants_with_old_indexes() RETURNS text[]
AS 'MODULE_PATHNAME', 'tagging_tenants_with_old_indexes' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.tenants_with_old_indexes IS 'The tenants whose index has an earlier format.';

CREATE OR REPLACE FUNCTION tagging_internal.tenants_with_long_logs() RETURNS text[]
AS 'MODULE_PATHNAME', 'tagging_tenants_with_long_logs' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.tenants_with_long_logs IS 'The tenants whose logs are due to be compacted.';

CREATE OR REPLACE FUNCTION tagging_internal.fold_log(tenant text) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_fold_log' LANGUAGE c SET lock_timeout = '500ms';
COMMENT ON FUNCTION tagging_internal.fold_log IS 'Compacts a tenant''s log into its posting blocks.';

-- A writer drops its own actor's old tallies. No rate period is longer than a day.
CREATE OR REPLACE FUNCTION tagging_internal.drop_old_tallies() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM tagging_internal.tallies
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM tagging_internal.tallies WHERE opened_at < now() - interval '24 hours'
                            FOR UPDATE SKIP LOCKED))
$$;
COMMENT ON FUNCTION tagging_internal.drop_old_tallies IS 'Deletes the rate tallies of actors who have stopped tagging.';

-- A procedure that commits can have no search_path of its own.
CREATE OR REPLACE PROCEDURE tagging.maintain() LANGUAGE plpgsql AS $$
DECLARE
    written_before CONSTANT pg_catalog.timestamptz :=
        pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) tagging.configure_events();
    tenant pg_catalog.text;
BEGIN
    FOREACH tenant IN ARRAY tagging_internal.tenants_with_old_indexes() LOOP
        PERFORM tagging.rebuild(tenant);
        COMMIT;
    END LOOP;

    WHILE tagging_internal.number_events() LOOP
        COMMIT;
    END LOOP;
    COMMIT;

    WHILE tagging_internal.may_prune_events() LOOP
        EXIT WHEN NOT tagging_internal.prune_events(written_before);
        COMMIT;
    END LOOP;
    COMMIT;

    CALL tagging_internal.repoint_merges();

    FOREACH tenant IN ARRAY tagging_internal.tenants_with_long_logs() LOOP
        BEGIN
            PERFORM tagging_internal.fold_log(tenant);
        EXCEPTION WHEN lock_not_available OR serialization_failure OR object_in_use THEN
            RAISE NOTICE 'left the log of busy tenant "%" for the next run', tenant;
        END;
        COMMIT;
    END LOOP;

    PERFORM tagging_internal.drop_old_tallies();
END
$$;
COMMENT ON PROCEDURE tagging.maintain IS
    'Rebuilds old indexes, prunes events, makes old merges final and compacts logs. It commits as it goes.';
