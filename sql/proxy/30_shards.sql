CREATE OR REPLACE FUNCTION tagging_proxy.tenants_on(text) RETURNS SETOF text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tenant FROM tagging.tenants
    WHERE (SELECT pg_catalog.set_config('tagging_proxy.routed', 'on', true)) IS NOT NULL;
$$;
COMMENT ON FUNCTION tagging_proxy.tenants_on IS 'The tenants that a shard holds.';

-- Any server reads this style of interval alike.
CREATE OR REPLACE FUNCTION tagging_proxy.configure_events_on(text, text) RETURNS text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tagging.configure_events($2::text::interval)::text
    FROM pg_catalog.set_config('IntervalStyle', 'iso_8601', true);
$$;
COMMENT ON FUNCTION tagging_proxy.configure_events_on IS 'Reads or sets a shard''s retention of events.';

CREATE OR REPLACE FUNCTION tagging_proxy.set_routes_on(text, json, boolean) RETURNS boolean LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT true FROM tagging_internal.set_routes($2::json, $3::boolean);
$$;
COMMENT ON FUNCTION tagging_proxy.set_routes_on IS 'Tells a shard which slots and tenants are its own.';

CREATE OR REPLACE FUNCTION tagging_proxy.send_routes() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own text;
BEGIN
    -- Keeps add_shard and remove_shard from sending newer routes meanwhile.
    LOCK TABLE tagging_proxy.slots IN ACCESS SHARE MODE;
    FOR own IN SELECT tagging_proxy.all_shards() LOOP
        IF '0.1.0' IN (SELECT tagging_proxy.version_on(own)) THEN
            RAISE WARNING 'shard "%" has tagging 0.1.0, so it accepts tenants that belong on other shards', own
                USING HINT = 'Update it, and then run SELECT tagging_proxy.send_routes().';
            CONTINUE;
        END IF;
        PERFORM tagging_proxy.set_routes_on(own, json_object_agg(encode(hash, 'hex'), shard = own), true)
        FROM (SELECT set_byte('0', 0, slot), shard FROM tagging_proxy.slots
              UNION ALL
              SELECT hash, pin.shard
              FROM (SELECT tagging_proxy.hash_of(tenant), shard FROM tagging_proxy.directory
                    UNION ALL
                    SELECT * FROM tagging_proxy.vacated
                    WHERE hash NOT IN (SELECT tagging_proxy.hash_of(tenant) FROM tagging_proxy.directory)
              ) pin (hash, shard)
              JOIN tagging_proxy.slots s ON s.slot = get_byte(hash, 0) AND (s.shard = own) <> (pin.shard = own)
        ) routes (hash, shard);
    END LOOP;
END
$$;
COMMENT ON FUNCTION tagging_proxy.send_routes IS 'Tells each shard which tenants it may create without the router.';

CREATE OR REPLACE FUNCTION tagging_proxy.readers_of_slots() RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(array_agg(virtualtransaction), '{}') FROM pg_locks
    WHERE relation = 'tagging_proxy.slots'::regclass AND granted AND pid IS DISTINCT FROM pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
$$;
COMMENT ON FUNCTION tagging_proxy.readers_of_slots IS 'The other open transactions that have routed a call.';

-- Every call reads this table, so none is making a tenant while the caller lists them. As a sweep does, this waits for
-- open transactions outside the lock's queue, where an idle one would stall every tenant.
CREATE OR REPLACE FUNCTION tagging_proxy.lock_slots() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    patience CONSTANT text := current_setting('lock_timeout');
    deadline timestamptz;
    readers text[];
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'a change of shards needs READ COMMITTED' USING ERRCODE = 'invalid_transaction_state';
    END IF;
    -- No call should wait for a shard that does not answer.
    PERFORM tagging_proxy.version_on(shard) FROM tagging_proxy.all_shards() shard;
    deadline := clock_timestamp() + coalesce(nullif(patience, '0'), '5s')::interval;
    PERFORM set_config('lock_timeout', coalesce(tagging_proxy.time_limits() ->> 'tagging.max_pause', '1s'), true);
    LOOP
        readers := tagging_proxy.readers_of_slots();
        WHILE readers && tagging_proxy.readers_of_slots() LOOP
            IF clock_timestamp() > deadline THEN
                RAISE EXCEPTION 'could not change the shards, since a transaction on the router stays open'
                    USING ERRCODE = 'lock_not_available', HINT = 'End it, or set a longer lock_timeout.';
            END IF;
            PERFORM pg_sleep(0.01);
        END LOOP;
        BEGIN
            LOCK TABLE tagging_proxy.slots IN ACCESS EXCLUSIVE MODE;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            NULL;
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', patience, true);
END
$$;
COMMENT ON FUNCTION tagging_proxy.lock_slots IS 'Makes every call wait until commit.';

CREATE OR REPLACE FUNCTION tagging_proxy.replace_slots(new_slots tagging_proxy.slots[], newcomer text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO tagging_proxy.directory (tenant, shard)
    SELECT tenant, holder
    FROM tagging_proxy.all_shards() holder, tagging_proxy.tenants_on(holder) tenant, unnest(new_slots) s
    WHERE s.slot = tagging_proxy.slot_of(tenant) AND s.shard <> holder
      AND CASE WHEN holder = newcomer THEN true ELSE tagging_proxy.shard_of(tenant) = holder END
    ON CONFLICT DO NOTHING;
    DELETE FROM tagging_proxy.vacated;
    -- To a transaction with an older snapshot the table is now empty, where an update would show it the old slots.
    TRUNCATE tagging_proxy.slots;
    INSERT INTO tagging_proxy.slots SELECT * FROM unnest(new_slots);
    PERFORM tagging_proxy.send_routes();
END
$$;
COMMENT ON FUNCTION tagging_proxy.replace_slots IS 'Changes the slots, and leaves every tenant where it is.';

-- Gives a new shard the default settings, fields, grants and retention of the others.
CREATE OR REPLACE FUNCTION tagging_proxy.copy_defaults(from_shard text, to_shard text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 AS $$
BEGIN
    EXECUTE format($query$SELECT FROM tagging_proxy.call_configure($1, 'UTC', false, '{}', NULL%s) s,
                                      tagging_proxy.call_configure($2, 'UTC', false, '{}', NULL%s) t$query$,
                   (SELECT repeat(', NULL', pronargs - 1) FROM pg_proc WHERE oid = 'tagging.configure'::regproc),
                   (SELECT string_agg(format(', s.%I', name), '') FROM pg_proc, unnest(proargnames[2:pronargs]) name
                    WHERE oid = 'tagging.configure'::regproc))
    USING from_shard, to_shard;
    PERFORM FROM tagging_proxy.call_list_fields(from_shard, 'UTC', false, '{}', NULL) f,
                 tagging_proxy.call_define_field(to_shard, 'UTC', false, '{}', NULL, f.field, f.type);
    PERFORM FROM tagging_proxy.call_list_access(from_shard, 'UTC', false, '{}') g,
                 tagging_proxy.call_grant_access(to_shard, 'UTC', false, '{}', g.role, g.level, g.tenants::varchar);
    PERFORM tagging_proxy.configure_events_on(to_shard, tagging_proxy.configure_events_on(from_shard, NULL));
END
$$;
COMMENT ON FUNCTION tagging_proxy.copy_defaults IS 'Copies what holds for all tenants from one shard to another.';

CREATE OR REPLACE FUNCTION tagging_proxy.add_shard(
    name text, connection text, by_hash boolean = true, password text = NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    server CONSTANT text := tagging_proxy.server_of(name);
    oldest text;
    share integer;
    clash text;
    new_slots tagging_proxy.slots[];
BEGIN
    IF num_nulls(name, connection, by_hash) > 0 THEN
        RAISE EXCEPTION 'only "password" may be null' USING ERRCODE = 'null_value_not_allowed';
    ELSIF name = '' OR octet_length(name) > 50 THEN
        RAISE EXCEPTION 'a shard''s name must have 1 to 50 bytes' USING ERRCODE = 'invalid_parameter_value';
    ELSIF connection ~ E'(^|[\\s''])(user|password)\\s*=|^\\s*postgres(ql)?://' THEN
        RAISE EXCEPTION 'a shard''s connection must be keyword=value pairs with no user or password'
            USING ERRCODE = 'invalid_parameter_value',
                  DETAIL = 'Each caller connects as itself, so that the shard can check its rights.',
                  HINT = format('Give your password as the argument "password", and another role''s with '
                                'CREATE USER MAPPING FOR that role SERVER %I.', server);
    END IF;

    LOCK TABLE tagging_proxy.shards IN SHARE ROW EXCLUSIVE MODE;
    IF name IN (SELECT tagging_proxy.all_shards()) THEN
        RAISE EXCEPTION 'shard "%" already exists', name USING ERRCODE = 'duplicate_object';
    END IF;
    SELECT s INTO oldest FROM tagging_proxy.all_shards() s LIMIT 1;
    IF oldest IS NULL AND NOT by_hash THEN
        RAISE EXCEPTION 'the first shard must take tenants by hash' USING ERRCODE = 'invalid_parameter_value';
    END IF;

    EXECUTE format('CREATE SERVER %I FOREIGN DATA WRAPPER plproxy OPTIONS (p0 %L)', server, connection);
    EXECUTE format('GRANT USAGE ON FOREIGN SERVER %I TO PUBLIC', server);
    IF password IS NOT NULL THEN
        EXECUTE format('CREATE USER MAPPING FOR CURRENT_USER SERVER %I OPTIONS (password %L)', server, password);
    END IF;
    INSERT INTO tagging_proxy.shards VALUES (name, clock_timestamp());

    PERFORM tagging_proxy.lock_slots();
    SELECT min(tenant) INTO clash
    FROM (SELECT tagging_proxy.tenants_on(name)
          INTERSECT (SELECT tagging_proxy.tenants_on(s) FROM tagging_proxy.all_shards() s WHERE s <> name
                     UNION SELECT d.tenant FROM tagging_proxy.directory d)) both_have (tenant);
    IF clash IS NOT NULL THEN
        RAISE EXCEPTION 'tenant "%" of the new shard also lives on another', clash USING ERRCODE = 'duplicate_object';
    END IF;

    -- The new shard takes its share from those that have most.
    SELECT CASE WHEN by_hash THEN 256 / (count(DISTINCT shard) + 1) ELSE 0 END INTO share FROM tagging_proxy.slots;
    new_slots := ARRAY(
        SELECT ROW(slot, CASE WHEN row_number() OVER (ORDER BY place DESC, slot) <= share THEN name ELSE shard END)
        FROM (SELECT slot, shard, row_number() OVER (PARTITION BY shard ORDER BY slot) AS place
              FROM generate_series(0, 255) slot LEFT JOIN tagging_proxy.slots USING (slot)) ranked);
    IF oldest IS NOT NULL THEN
        PERFORM tagging_proxy.copy_defaults(oldest, name);
    END IF;
    PERFORM tagging_proxy.replace_slots(new_slots, name);
END
$$;
COMMENT ON FUNCTION tagging_proxy.add_shard IS
    'Adds a shard, which with by_hash gets a share of new tenants. Every tenant that exists stays where it is.';
