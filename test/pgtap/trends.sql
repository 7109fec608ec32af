-- trending, daily_counts and anomalies.
\ir begin.psql
SET LOCAL timezone = 'UTC';

CREATE TABLE history (tenant text DEFAULT 't', item text, tag text, added_by text, added_at timestamptz, scope text);
CREATE PROCEDURE spread(tag text, total integer, actors integer, newest timestamptz, step interval, scope text = NULL)
LANGUAGE sql AS $$
    INSERT INTO history (item, tag, added_by, added_at, scope)
    SELECT concat(tag, newest, n), tag, 'u' || n % actors, newest - n * step, scope FROM generate_series(0, total - 1) n
$$;
CALL spread('steady', 24 * 8, 50, '2024-03-10 12:00', '1 hour');
CALL spread('rising', 7, 7, '2024-03-09 12:00', '1 day');
CALL spread('rising', 21, 21, '2024-03-10 11:00', '1 minute');
CALL spread('novel', 3, 3, '2024-03-10 11:00', '1 minute');
CALL spread('pushed', 24 * 8, 2, '2024-03-10 12:00', '1 hour');
CALL spread('gone', 5, 5, '2024-03-08 12:00', '1 minute');
CALL spread('later', 5, 5, '2024-03-10 13:00', '1 minute');
CALL spread('layoffs', 30, 1, '2024-03-10 11:00', '1 minute', 'hr');
CALL run($$SELECT tagging.import('history')$$);

SELECT gives($$SELECT tag, items, expected, round(score::numeric, 2) FROM tagging.trending('t', until => '2024-03-10 12:00')$$,
             'rising 21 1 14.14, novel 3 0 3.00, pushed 24 24 0.00, steady 24 24 0.00', 'tags rank against their own baseline');
SELECT gives($$SELECT tag FROM tagging.trending('t', until => '2024-03-10 12:00', max_rows => 2, scopes => '{hr}')$$,
             'layoffs, rising', 'scopes and max_rows hold');
SELECT gives($$SELECT tag FROM tagging.trending('t', until => '2024-03-10 12:00', max_rows => 0)$$, '', 'no rows');
SELECT gives($$SELECT tag FROM tagging.trending('t')$$, '', 'the period ends now by default');
SELECT gives($$SELECT tag FROM tagging.trending('nobody')$$, '', 'an unknown tenant has none');
SELECT refuses($$SELECT tagging.trending('t', period => '0')$$, '22023', 'period must be positive');
SELECT refuses($$SELECT tagging.trending('t', baseline => '-1 day')$$, '22023', 'baseline must be positive');
SELECT refuses($$SELECT tagging.trending('t', until => 'infinity')$$, '22023', 'finite');

SELECT gives($$SELECT day, tag, taggings, actors FROM tagging.daily_counts('t', 2, '2024-03-10 12:00')$$,
             '2024-03-09 pushed 24 2, 2024-03-09 steady 24 24, 2024-03-09 rising 1 1, 2024-03-10 layoffs 30 1, '
             '2024-03-10 rising 21 21, 2024-03-10 pushed 13 2, 2024-03-10 steady 13 13, 2024-03-10 novel 3 3', 'daily counts');
SELECT refuses($$SELECT tagging.daily_counts('t', 0)$$, '22023', 'days');

CALL run($$SELECT tagging.hide_tag('t', 'pushed')$$);
SELECT gives($$SELECT tag, state, taggings, round(expected), actors, spike, few_actors
               FROM tagging.anomalies('t', until => '2024-03-10 12:00')$$,
             'layoffs active 30 0 1 true true, pushed hidden 24 24 2 false true, rising active 21 1 21 true false',
             'anomalies are spikes and tags of few actors, hidden or not');
SELECT gives($$SELECT tag, top_actor FROM tagging.anomalies('t', until => '2024-03-10 12:00', min_taggings => 25)$$,
             'layoffs u0', 'above a floor');
SELECT refuses($$SELECT tagging.anomalies('t', baseline => '0')$$, '22023', 'positive');
SELECT refuses($$SELECT tagging.anomalies('t', spike_ratio => NULL)$$, '22004', 'null');

CALL run($$SELECT tagging.add_tags('m', 'i', '{old,new}', actor => 'ann'), tagging.merge_tags('m', 'old', 'new')$$);
SELECT gives($$SELECT tag, taggings FROM tagging.daily_counts('m')$$, 'new 1', 'a merge makes no tagging count twice');

-- Random history, with repeats, a merge and a hidden tag, against plain SQL.
TRUNCATE history;
CALL run('SELECT setseed(0.5)');
INSERT INTO history
SELECT DISTINCT ON (item, tag, who) 'r', 'i' || item, 't' || tag, 'u' || who, at, CASE WHEN item % 4 = 0 THEN 'private' END
FROM (SELECT (random() * 400)::int AS item, (random() ^ 3 * 40)::int AS tag, (random() * 3)::int AS who,
             timestamptz '2024-03-10' - (random() * 100)::int * interval '1 hour' AS at
      FROM generate_series(1, 4000)) AS made
ORDER BY item, tag, who, at;
CALL run($$SELECT tagging.import('history');
           SELECT tagging.merge_tags('r', 't3', 't2'), tagging.hide_tag('r', 't0');
           UPDATE history SET tag = 't2' WHERE tag = 't3'$$);
SELECT results_eq(
    format($$SELECT tag, items, expected FROM tagging.trending('r', '1 day', '2 days', '2024-03-09 20:00', %s, viewer => 'u1')$$, n),
    format($$SELECT * FROM (
                 SELECT tag, count(DISTINCT item) FILTER (WHERE added_at > '2024-03-08 20:00') AS items,
                        count(DISTINCT item) FILTER (WHERE added_at <= '2024-03-08 20:00') / 2::float8 AS expected
                 FROM history
                 WHERE added_at > '2024-03-06 20:00' AND added_at <= '2024-03-09 20:00' AND scope IS NULL
                   AND (tag <> 't0' OR added_by = 'u1')
                 GROUP BY tag) AS counted
             WHERE items > 0 ORDER BY (items - expected) / sqrt(expected + 1) DESC, tag COLLATE "C" LIMIT %s$$, n),
    format('the top %s agree with plain SQL', n))
FROM unnest('{1,5,100}'::integer[]) n;

\ir end.psql
