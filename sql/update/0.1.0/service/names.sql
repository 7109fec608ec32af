-- tables/20_tables.sql explains this column.
ALTER TABLE tagging_internal.names ADD COLUMN is_private boolean NOT NULL DEFAULT false;
