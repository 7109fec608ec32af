-- A row commits with each transaction, so that the test can tell which of them survived.
CREATE TABLE commits (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, batch_size integer);

-- Tenant "bulk" holds a batch of items for each commit that has a size, and so needs no other oracle.
CREATE VIEW bulk_rows AS
SELECT id, 'bulk' AS tenant, format('%s:%s', id, n) AS item, tag
FROM commits, generate_series(1, batch_size) n, unnest(ARRAY['batch ' || id, 'rest ' || n % 7]) tag;

CREATE VIEW next_batch AS SELECT * FROM bulk_rows WHERE id = current_setting('traffic.batch')::bigint;

-- Nearly all of its time is spent in the extension, where a fault at a random moment then lands.
-- Small batches go through the log and are folded at commit. Large ones are imported straight into blocks.
CREATE FUNCTION write_batch(size integer, OUT batch bigint) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO commits (batch_size) VALUES (size) RETURNING id INTO batch;
    PERFORM set_config('traffic.batch', batch::text, true);
    IF size < 100 THEN
        PERFORM tagging.add_tags(tenant, item, ARRAY[tag]) FROM next_batch;
    ELSE
        PERFORM tagging.import('next_batch', events => batch % 2 = 0);
    END IF;
    PERFORM tagging.merge_tags('bulk', 'batch ' || batch, 'batches');
END
$$;

SELECT tagging.configure('bulk', merge_undo_days => 0), tagging.upsert_tag('bulk', 'batches');
