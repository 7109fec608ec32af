COMMENT ON SCHEMA tagging IS 'Tags, tag sets and a multi-tenant tagging service.';

CREATE SCHEMA tagging_internal;
COMMENT ON SCHEMA tagging_internal IS 'The tables and helpers behind schema tagging. Not an interface.';
