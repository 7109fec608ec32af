CREATE OR REPLACE FUNCTION tagging.read_events(
    after bigint = NULL, consumer text = NULL, for_tenant text = NULL, max_rows bigint = 1000)
RETURNS TABLE (seq bigint, at timestamptz, tenant text, kind text, item text, tag text, actor text, detail jsonb)
AS 'MODULE_PATHNAME', 'tagging_read_events' LANGUAGE c;
COMMENT ON FUNCTION tagging.read_events IS
    'The next events in order: after a seq, or else after what a consumer has acknowledged, or else the oldest kept.';

CREATE OR REPLACE FUNCTION tagging.latest_seq() RETURNS bigint
AS 'MODULE_PATHNAME', 'tagging_latest_seq' LANGUAGE c;
COMMENT ON FUNCTION tagging.latest_seq IS
    'The latest event''s seq. Reading after it gives only the events that commit from now on.';

CREATE OR REPLACE FUNCTION tagging.ack_events(consumer text, seq bigint) RETURNS void
AS 'MODULE_PATHNAME', 'tagging_ack_events' LANGUAGE c;
COMMENT ON FUNCTION tagging.ack_events IS 'Records that a consumer is done with the events up to a seq.';

CREATE OR REPLACE FUNCTION tagging.drop_consumer(consumer text) RETURNS boolean
AS 'MODULE_PATHNAME', 'tagging_drop_consumer' LANGUAGE c;
COMMENT ON FUNCTION tagging.drop_consumer IS
    'Forgets a consumer, so that events no longer wait for it. Returns whether there was one.';

CREATE OR REPLACE FUNCTION tagging_internal.consumer_rows()
RETURNS TABLE (consumer text, acked_seq bigint, acked_at timestamptz, owner text, created_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_consumer_rows' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging_internal.consumer_rows IS 'The consumers that are open to the caller.';

CREATE OR REPLACE VIEW tagging.consumers WITH (security_barrier) AS SELECT * FROM tagging_internal.consumer_rows();
COMMENT ON VIEW tagging.consumers IS 'Named readers of events, and what each has acknowledged.';
