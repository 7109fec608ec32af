CREATE OR REPLACE FUNCTION tagging_proxy.tenants_on(text) RETURNS SETOF text LANGUAGE plproxy AS $$
    CONNECT tagging_proxy.connection_to($1);
    SELECT tenant FROM tagging.tenants;
$$;
COMMENT ON FUNCTION tagging_proxy.tenants_on IS 'The tenants that a shard holds.';

-- Gives a new shard the default settings, fields and grants of the others.
CREATE OR REPLACE FUNCTION tagging_proxy.copy_defaults(from_shard text, to_shard text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 AS $$
BEGIN
    EXECUTE format($query$SELECT FROM tagging_proxy.call_configure($1, 'UTC', false, NULL%s) s,
                                      tagging_proxy.call_configure($2, 'UTC', false, NULL%s) t$query$,
                   (SELECT repeat(', NULL', pronargs - 1) FROM pg_proc WHERE oid = 'tagging.configure'::regproc),
                   (SELECT string_agg(format(', s.%I', name), '') FROM pg_proc, unnest(proargnames[2:pronargs]) name
                    WHERE oid = 'tagging.configure'::regproc))
    USING from_shard, to_shard;
    PERFORM FROM tagging_proxy.call_list_fields(from_shard, 'UTC', false, NULL) f,
                 tagging_proxy.call_define_field(to_shard, 'UTC', false, NULL, f.field, f.type);
    PERFORM FROM tagging_proxy.call_list_access(from_shard, 'UTC', false) g,
                 tagging_proxy.call_grant_access(to_shard, 'UTC', false, g.role, g.level, g.tenants::varchar);
END
$$;
COMMENT ON FUNCTION tagging_proxy.copy_defaults IS 'Copies default settings, fields and grants from one shard to another.';

CREATE OR REPLACE FUNCTION tagging_proxy.add_shard(
    name text, connection text, by_hash boolean = true, password text = NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '5s' AS $$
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

    -- Every call reads this table, so none is making a tenant while we list them.
    LOCK TABLE tagging_proxy.slots IN ACCESS EXCLUSIVE MODE;
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'add_shard needs READ COMMITTED' USING ERRCODE = 'invalid_transaction_state';
    ELSIF name IN (SELECT tagging_proxy.all_shards()) THEN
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
    -- To a transaction with an older snapshot the table is now empty, where an update would show it the old slots.
    TRUNCATE tagging_proxy.slots;
    INSERT INTO tagging_proxy.slots SELECT * FROM unnest(new_slots);

    DELETE FROM tagging_proxy.vacated;
    INSERT INTO tagging_proxy.directory (tenant, shard)
    SELECT tenant, holder
    FROM tagging_proxy.all_shards() holder, tagging_proxy.tenants_on(holder) tenant, tagging_proxy.slots s
    WHERE s.slot = tagging_proxy.slot_of(tenant) AND s.shard <> holder
    ON CONFLICT DO NOTHING;

    IF oldest IS NOT NULL THEN
        PERFORM tagging_proxy.copy_defaults(oldest, name);
    END IF;
END
$$;
COMMENT ON FUNCTION tagging_proxy.add_shard IS
    'Adds a shard, which with by_hash gets a share of new tenants. Every tenant that exists stays where it is.';
