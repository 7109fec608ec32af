-- The router's script is the real one with these parts added, so that no signature is written twice. What stands
-- above, the types, stays. The model follows, and 20_functions.sql turns it into calls to the shards.
CREATE SCHEMA tagging_proxy;
COMMENT ON SCHEMA tagging_proxy IS 'The shards, where each tenant lives, and the calls that reach them.';

CREATE TABLE tagging_proxy.local_functions AS
SELECT oid FROM pg_proc WHERE pronamespace IN ('tagging'::regnamespace, 'tagging_internal'::regnamespace);
