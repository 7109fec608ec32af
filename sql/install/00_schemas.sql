\echo Use "CREATE EXTENSION tagging" to load this file. \quit

DO $$
BEGIN
    IF pg_catalog.getdatabaseencoding() <> 'UTF8' THEN
        RAISE EXCEPTION 'tagging needs a UTF8 database'
            USING ERRCODE = 'feature_not_supported',
                  DETAIL = pg_catalog.format('This database''s encoding is %s.', pg_catalog.getdatabaseencoding()),
                  HINT = 'Create the database with ENCODING ''UTF8''.';
    END IF;
END
$$;

GRANT USAGE ON SCHEMA tagging TO PUBLIC;
COMMENT ON SCHEMA tagging IS 'Tags, tag sets and a multi-tenant tagging service.';

CREATE SCHEMA tagging_internal;
COMMENT ON SCHEMA tagging_internal IS 'The tables and helpers behind schema tagging. Not an interface.';
