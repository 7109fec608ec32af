CREATE TABLE tagging_internal.deleted_numbers (
    tenant_id integer NOT NULL,
    number integer NOT NULL,
    PRIMARY KEY (tenant_id, number)
);
COMMENT ON TABLE tagging_internal.deleted_numbers IS 'The highest number of a deleted item, so that no new item gets it.';
