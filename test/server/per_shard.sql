-- Lets the pgTAP tests run on a router, by passing on to the shards what a router does not offer.
CREATE EXTENSION pgtap;
CREATE EXTENSION dblink;

CREATE VIEW connections AS
SELECT shard, substr(srvoptions[1], 4) || ' user=postgres' AS connection
FROM tagging_proxy.shards JOIN pg_foreign_server ON srvname = tagging_proxy.server_of(shard);

CREATE FUNCTION tagging.verify() RETURNS TABLE (tenant text, problem text) LANGUAGE sql AS $$
    SELECT v.* FROM connections, dblink(connection, 'SELECT * FROM tagging.verify()') v (tenant text, problem text)
$$;

DO $$
DECLARE
    each_view record;
BEGIN
    FOR each_view IN
        SELECT * FROM dblink((SELECT min(connection) FROM connections), $query$
            SELECT attrelid::regclass, string_agg(format('%I %s', attname, atttypid::regtype), ', ' ORDER BY attnum)
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE relnamespace = 'tagging'::regnamespace AND relkind = 'v' GROUP BY 1
            $query$) v (name text, columns text)
    LOOP
        EXECUTE format('CREATE VIEW %s AS SELECT v.* FROM connections, dblink(connection, %L) v (%s)',
                       each_view.name, 'TABLE ' || each_view.name, each_view.columns);
    END LOOP;
END
$$;
