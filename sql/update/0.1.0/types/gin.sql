-- The GIN class gains the option common.

CREATE OR REPLACE FUNCTION tagging_internal.gin_options(internal) RETURNS void
    AS 'MODULE_PATHNAME', 'tagging_gin_options_with_common' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging_internal.gin_options IS 'Declares the options pairs and common.';

COMMENT ON OPERATOR CLASS tagging.tagset_ops USING gin IS
    'Serves @>, <@, &&, = and @@. With (pairs = true) it also indexes pairs of tags, and with (common = ''a, b'') pairs of those listed.';
