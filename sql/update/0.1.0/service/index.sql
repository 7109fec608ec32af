-- tables/20_tables.sql explains these columns. No block is converted: existing indexes get format 1, and
-- maintain rebuilds them from the items, tags and names.
ALTER TABLE tagging_internal.folds
    ADD COLUMN format smallint NOT NULL DEFAULT 1,
    ADD COLUMN kinds integer NOT NULL DEFAULT 0;
ALTER TABLE tagging_internal.postings ADD COLUMN after bytea NOT NULL DEFAULT '',
    SET (fillfactor = 87, toast_tuple_target = 8160);  -- in the order of a fresh install
ALTER TABLE tagging_internal.log
    ADD COLUMN follows boolean NOT NULL DEFAULT false,
    ADD COLUMN reserved integer NOT NULL DEFAULT 0;

DROP FUNCTION tagging_internal.tenant_parts();
