CREATE OR REPLACE FUNCTION tagging_proxy.hash_of(tenant text) RETURNS bytea
IMMUTABLE PARALLEL SAFE RETURN sha256(convert_to(tenant, 'UTF8'));
COMMENT ON FUNCTION tagging_proxy.hash_of IS 'The SHA-256 of a tenant''s name.';

CREATE OR REPLACE FUNCTION tagging_proxy.slot_of(tenant text) RETURNS integer
IMMUTABLE PARALLEL SAFE RETURN get_byte(tagging_proxy.hash_of(tenant), 0);
COMMENT ON FUNCTION tagging_proxy.slot_of IS 'A tenant''s hash, from 0 to 255.';

CREATE OR REPLACE FUNCTION tagging_proxy.shard_of(tenant text) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found_shard text;
BEGIN
    -- Any shard can refuse a NULL tenant.
    SELECT coalesce((SELECT d.shard FROM tagging_proxy.directory d WHERE d.tenant = shard_of.tenant),
                    (SELECT v.shard FROM tagging_proxy.vacated v WHERE v.hash = tagging_proxy.hash_of(shard_of.tenant)),
                    s.shard)
    INTO found_shard
    FROM tagging_proxy.slots s WHERE s.slot = tagging_proxy.slot_of(coalesce(shard_of.tenant, ''));
    IF FOUND THEN
        RETURN found_shard;
    ELSIF EXISTS (SELECT FROM tagging_proxy.shards) THEN
        RAISE EXCEPTION 'could not serialize access due to a new shard' USING ERRCODE = 'serialization_failure';
    END IF;
    RAISE EXCEPTION 'the router has no shard'
        USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'Add one with tagging_proxy.add_shard.';
END
$$;
COMMENT ON FUNCTION tagging_proxy.shard_of IS 'The shard on which a tenant lives, or will once it is written to.';

CREATE OR REPLACE FUNCTION tagging_proxy.all_shards() RETURNS SETOF text
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT shard FROM tagging_proxy.shards ORDER BY added_at, shard
$$;
COMMENT ON FUNCTION tagging_proxy.all_shards IS 'The names of the shards, oldest first.';

-- PL/Proxy drops an error's constraint name, and puts words before its detail. A shard sends a cancel as 57000.
CREATE OR REPLACE FUNCTION tagging_proxy.raise_if_refusal(state text, message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    refusal CONSTANT text := substring(detail FROM '^(?:Remote detail: )?(\{ "rule":.*\})$');
BEGIN
    IF refusal IS NOT NULL THEN
        RAISE EXCEPTION USING ERRCODE = state, MESSAGE = message, DETAIL = refusal, HINT = hint,
                              CONSTRAINT = refusal::json ->> 'rule';
    ELSIF state = '57000' THEN
        RAISE EXCEPTION USING ERRCODE = 'query_canceled', MESSAGE = message, HINT = hint;
    END IF;
END
$$;
COMMENT ON FUNCTION tagging_proxy.raise_if_refusal IS 'Raises a shard''s refusal or cancel as the shard did.';
