-- src/storage/outbox/outbox.h explains how these work together.

CREATE SEQUENCE tagging_internal.event_seqs;
COMMENT ON SEQUENCE tagging_internal.event_seqs IS 'Numbers events, after they have committed.';

CREATE TABLE tagging_internal.event_numbers (
    last_seq bigint PRIMARY KEY,
    outbox_id bigint NOT NULL,
    count integer NOT NULL,
    tenant_hash integer NOT NULL
);
CREATE INDEX event_numbers_by_tenant ON tagging_internal.event_numbers (tenant_hash, last_seq);
COMMENT ON TABLE tagging_internal.event_numbers IS 'The numbers of the events in each row of the outbox.';

CREATE TABLE tagging_internal.event_numbering (
    last_seq bigint PRIMARY KEY,
    unnumbered bytea NOT NULL
);
COMMENT ON TABLE tagging_internal.event_numbering IS 'Which ranges of the outbox have no numbers yet.';

CREATE TABLE tagging_internal.event_pruning (
    last_seq bigint PRIMARY KEY
);
COMMENT ON TABLE tagging_internal.event_pruning IS 'How far events have been pruned.';

CREATE TABLE tagging_internal.consumers (
    name text COLLATE "C" PRIMARY KEY,
    owner text NOT NULL,
    created_at timestamptz NOT NULL,
    acked_seq bigint,
    acked_at timestamptz,
    owner_oid oid,
    owner_cluster bigint  -- the system identifier of the cluster in which that OID is valid
);
COMMENT ON TABLE tagging_internal.consumers IS 'Named readers of events, and how far each has come.';

CREATE TABLE tagging_internal.event_settings (
    only_row boolean PRIMARY KEY CHECK (only_row),
    retention interval NOT NULL
);
COMMENT ON TABLE tagging_internal.event_settings IS 'What configure_events has set.';
