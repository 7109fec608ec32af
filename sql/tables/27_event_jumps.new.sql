-- src/storage/outbox/event_seqs.h explains these.

CREATE SEQUENCE tagging_internal.event_seal;
COMMENT ON SEQUENCE tagging_internal.event_seal IS
    'A hash that tells whether there was a restart or a restore since events were last numbered.';

CREATE TABLE tagging_internal.event_jumps (
    to_seq bigint PRIMARY KEY,
    from_seq bigint NOT NULL
);
COMMENT ON TABLE tagging_internal.event_jumps IS 'The ranges of numbers that were left out after a restart or a restore.';
