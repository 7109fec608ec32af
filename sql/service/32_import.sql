CREATE OR REPLACE FUNCTION tagging.import(
    relation regclass, events boolean = true, skip_errors boolean = false,
    OUT imported bigint, OUT skipped bigint, OUT report jsonb)
AS 'MODULE_PATHNAME', 'tagging_import' LANGUAGE c;
COMMENT ON FUNCTION tagging.import IS
    'Loads taggings from a table or view with columns tenant, item and tag, as add_tags would row by row.';

CREATE OR REPLACE FUNCTION tagging.import_vocabulary(
    relation regclass, OUT imported bigint, OUT skipped bigint, OUT report jsonb)
AS 'MODULE_PATHNAME', 'tagging_import_vocabulary' LANGUAGE c;
COMMENT ON FUNCTION tagging.import_vocabulary IS
    'Loads tags and synonyms from a table or view with columns tenant and tag, and keeps every listed tag apart.';
