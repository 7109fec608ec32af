CREATE FUNCTION tagging.version() RETURNS text
    AS 'MODULE_PATHNAME', 'tagging_version' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION tagging.version IS 'The version of the library that this connection has loaded.';
