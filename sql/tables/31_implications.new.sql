CREATE TABLE tagging_internal.implications (
    tenant_id integer NOT NULL,
    -- The highest is a bound on how many the tenant has, which spares counting them.
    id integer NOT NULL,
    -- Either may have been merged since, and then stands for its root.
    tag_id integer NOT NULL,
    implied_id integer NOT NULL,
    PRIMARY KEY (tenant_id, id)
);
CREATE UNIQUE INDEX implications_by_tag ON tagging_internal.implications (tenant_id, tag_id, implied_id);
CREATE INDEX implications_by_implied ON tagging_internal.implications (tenant_id, implied_id, tag_id);
COMMENT ON TABLE tagging_internal.implications IS 'Which tags imply which. Items never store an implied tag.';
