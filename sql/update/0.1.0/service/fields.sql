-- tables/20_tables.sql explains these columns. The rebuild that follows the update marks the backdated items.
ALTER TABLE tagging_internal.tenants ADD COLUMN fields bytea NOT NULL DEFAULT '';
ALTER TABLE tagging_internal.items
    ADD COLUMN fields bytea NOT NULL DEFAULT '',
    ADD COLUMN backdated boolean NOT NULL DEFAULT false;
