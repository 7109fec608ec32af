-- One statement sees one period however long it runs, and in it what it has tagged itself.
-- Not so on a router, where each call is a statement of its own.
\ir begin.psql

CREATE FUNCTION trends_now(tenant text, period interval) RETURNS text
RETURN concat_ws(' ', (SELECT count(*) FROM tagging.trending(tenant, period)),
                 (SELECT count(*) FROM tagging.recent_taggings(tenant, period)),
                 (SELECT count(*) FROM tagging.anomalies(tenant, period, min_taggings => 1)),
                 (SELECT count(*) FROM tagging.daily_counts(tenant)));
CREATE FUNCTION trends_after(statement text, tenant text, period interval) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statement;
    PERFORM pg_sleep(0.02);
    RETURN trends_now(tenant, period);
END
$$;
SELECT is(trends_after($$SELECT tagging.add_tags('own', 'i', '{a}', actor => 'ann')$$, 'own', '1 ms'), '1 1 1 1',
          'a statement sees its own taggings');
CREATE VIEW edge AS
SELECT 'edge' AS tenant, 'i' AS item, 'a' AS tag, 'ann' AS added_by, statement_timestamp() AS added_at;
SELECT is(trends_after($$SELECT tagging.import('edge')$$, 'edge', '1 ms'), '1 1 1 1', 'the period does not move with the clock');

\ir end.psql
