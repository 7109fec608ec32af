-- Only pg_monitor and the database's owner may run the functions behind stat_tenants and stat_consumers.

CREATE OR REPLACE FUNCTION tagging_internal.lock_id_of(tenant text) RETURNS oid
AS 'MODULE_PATHNAME', 'tagging_lock_id_of' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging_internal.lock_id_of IS 'The objid of a tenant''s lock in pg_locks.';

CREATE OR REPLACE FUNCTION tagging_internal.bytes_of(tenant_id integer, of_index boolean) RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    part text;
    bytes bigint := 0;
BEGIN
    FOREACH part IN ARRAY CASE WHEN of_index THEN '{postings,log}' ELSE tagging_internal.source_tables() END LOOP
        EXECUTE format('SELECT $2 + coalesce(sum(pg_column_size(t.*)), 0) FROM tagging_internal.%I t '
                       'WHERE tenant_id = $1', part)
        INTO bytes USING tenant_id, bytes;
    END LOOP;
    RETURN bytes;
END
$$;
COMMENT ON FUNCTION tagging_internal.bytes_of IS 'The size of a tenant''s own rows, or of those of its index.';

CREATE OR REPLACE FUNCTION tagging_internal.tenant_stat_rows()
RETURNS TABLE (id integer, tenant text, presence text, log_entries bigint, compact_after integer, open_writes bigint,
               held_back_by text, held_back_pid integer, held_back_name text, held_back_since timestamptz)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted),
    -- A prepared transaction has no process, and is known by the lock on its id.
    holders AS MATERIALIZED (
        SELECT l.objid, l.mode = 'ExclusiveLock' AS is_sweep, l.pid, p.gid, coalesce(a.xact_start, p.prepared) AS since
        FROM locks l
        LEFT JOIN pg_stat_activity a ON a.pid = l.pid
        LEFT JOIN (locks own JOIN pg_prepared_xacts p ON p.transaction = own.transactionid)
            ON l.pid IS NULL AND own.virtualtransaction = l.virtualtransaction
        WHERE l.locktype = 'object' AND l.classid = 'pg_class'::regclass AND l.objsubid = 2002
          AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())),
    writes AS (
        SELECT DISTINCT ON (objid) *, count(*) OVER (PARTITION BY objid) AS open_writes
        FROM (SELECT DISTINCT ON (objid, pid, gid) * FROM holders ORDER BY objid, pid, gid, is_sweep DESC) each_once
        ORDER BY objid, is_sweep DESC, since),
    oldest AS (
        SELECT * FROM (
            SELECT CASE backend_type WHEN 'walsender' THEN 'standby' ELSE 'old snapshot' END, pid, NULL, xact_start,
                   greatest(age(backend_xmin), age(backend_xid))
            FROM pg_stat_activity
            WHERE pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'
              AND (datname = current_database() OR backend_type = 'walsender')
            UNION ALL
            SELECT 'replication slot', active_pid, slot_name::text, NULL, age(xmin) FROM pg_replication_slots
            UNION ALL
            SELECT 'prepared transaction', NULL, gid, prepared, age(transaction)
            FROM pg_prepared_xacts WHERE database = current_database()
        ) candidates (cause, pid, name, since, age)
        WHERE age IS NOT NULL ORDER BY age DESC, since LIMIT 1)
    SELECT t.id, t.name, (tagging_internal.presences())[t.presence + 1],
           (SELECT count(*) FROM tagging_internal.log l WHERE l.tenant_id = t.id AND l.position > f.folded_through),
           f.fold_after, coalesce(w.open_writes, 0), held.cause, held.pid, held.name, held.since
    FROM tagging_internal.tenants t
    LEFT JOIN (SELECT *, age(xmin) AS age FROM tagging_internal.folds) f ON f.tenant_id = t.id
    LEFT JOIN writes w ON w.objid = tagging_internal.lock_id_of(t.name)
    LEFT JOIN LATERAL (
        SELECT 1, 'old index', NULL::integer, NULL, NULL::timestamptz WHERE f.format = 1
        UNION ALL SELECT 2, 'sweep', w.pid, w.gid, w.since WHERE w.is_sweep
        UNION ALL SELECT 3, 'open write', w.pid, w.gid, w.since WHERE NOT w.is_sweep
        UNION ALL SELECT 3, cause, pid, name, since FROM oldest WHERE f.age BETWEEN 0 AND oldest.age
        ORDER BY 1, 5 NULLS FIRST, 2 DESC LIMIT 1) held (rank, cause, pid, name, since) ON true
    WHERE (tagging_internal.presences())[t.presence + 1] <> 'away'
$$;
COMMENT ON FUNCTION tagging_internal.tenant_stat_rows IS 'The columns of stat_tenants that cost little.';

-- The planner leaves out the subqueries whose columns are not read.
CREATE OR REPLACE VIEW tagging.stat_tenants WITH (security_barrier) AS
SELECT tenant, presence,
       (SELECT count(*) FROM tagging_internal.items i WHERE i.tenant_id = s.id) AS items,
       (SELECT count(*) FROM tagging_internal.tags t
        WHERE t.tenant_id = s.id AND t.state < 3 AND t.merged_into IS NULL) AS tags,
       tagging_internal.bytes_of(id, false) AS data_bytes, tagging_internal.bytes_of(id, true) AS index_bytes,
       log_entries, compact_after, open_writes, held_back_by, held_back_pid, held_back_name, held_back_since
FROM tagging_internal.tenant_stat_rows() s;
COMMENT ON VIEW tagging.stat_tenants IS
    'For pg_monitor: each tenant''s size, the backlog of its log, and what holds back its compactions.';

CREATE OR REPLACE FUNCTION tagging_internal.consumer_stat_rows()
RETURNS TABLE (consumer text, acked_at timestamptz, events_behind bigint, oldest_event_at timestamptz)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT c.name, c.acked_at, coalesce(sum(least(o.count, n.last_seq - c.acked_seq)), 0)::bigint, min(o.at)
    FROM tagging_internal.consumers c
    LEFT JOIN (tagging_internal.outbox o LEFT JOIN tagging_internal.event_numbers n ON n.outbox_id = o.id)
        ON (n.last_seq <= c.acked_seq) IS NOT TRUE
    GROUP BY c.name
$$;
COMMENT ON FUNCTION tagging_internal.consumer_stat_rows IS 'The rows of stat_consumers.';

CREATE OR REPLACE VIEW tagging.stat_consumers WITH (security_barrier) AS
SELECT * FROM tagging_internal.consumer_stat_rows();
COMMENT ON VIEW tagging.stat_consumers IS 'For pg_monitor: the events that each consumer has not acknowledged.';

CREATE OR REPLACE FUNCTION tagging_internal.cache_stat_row(
    OUT tenants bigint, OUT bytes bigint, OUT max_bytes bigint, OUT reads bigint, OUT hits bigint, OUT evictions bigint)
AS 'MODULE_PATHNAME', 'tagging_cache_stat_row' LANGUAGE c;
COMMENT ON FUNCTION tagging_internal.cache_stat_row IS 'The counters of this connection''s cache.';

CREATE OR REPLACE VIEW tagging.stat_cache WITH (security_barrier) AS
SELECT *, hits::float8 / nullif(reads, 0) AS hit_rate FROM tagging_internal.cache_stat_row();
COMMENT ON VIEW tagging.stat_cache IS
    'How much this connection''s cache holds, and how often a read found its tenant there.';
