-- Hidden and pending tags, flags and the review queue.
\ir begin.psql

-- What every read tells a viewer of one tag.
CREATE FUNCTION sightings(tenant text, name text, who text) RETURNS text LANGUAGE sql AS $$
    SELECT concat_ws(' ',
        (SELECT count(*) FROM tagging.tags_of($1, numbered('post:', 9), viewer => who) WHERE tag = $2),
        (SELECT count(*) FROM tagging.search($1, $2, viewer => who)),
        (SELECT count(*) FROM tagging.search($1, $2, sort => 'tagged', viewer => who)),
        tagging.count_items($1, left($2, 3) || '*', viewer => who),
        (SELECT items FROM tagging.facets($1, '*', viewer => who) WHERE tag = $2),
        (SELECT items FROM tagging.suggest($1, $2, viewer => who) WHERE tag = $2),
        (SELECT items FROM tagging.list_tags($1, viewer => who) WHERE tag = $2),
        (SELECT items FROM tagging.get_tag($1, $2, viewer => who)),
        (SELECT items FROM tagging.trending($1, viewer => who) WHERE tag = $2))
$$;

-- Shadow-hiding
CALL run($$SELECT tagging.add_tags('h', 'post:1', '{spam,news}', actor => 'eve');
           SELECT tagging.add_tags('h', 'post:1', '{spam}', actor => 'mal');
           SELECT tagging.add_tags('h', 'post:2', '{spam}', actor => 'eve');
           SELECT tagging.upsert_tag('h', 'spam'), tagging.hide_tag('h', 'SPAM')$$);
SELECT is(sightings('h', 'spam', 'eve'), '2 2 2 2 2 2 2 2 2', 'who applied a hidden tag sees it as before');
SELECT is(sightings('h', 'spam', 'mal'), '1 1 1 1 1 1 1 1 1', 'two people who put it on one item each see it');
SELECT is(sightings('h', 'spam', 'bob'), '0 0 0 0', 'nobody else does, though it is listed');
SELECT is(sightings('h', 'spam', NULL), '0 0 0 0', 'nor does a read with no viewer');
SELECT gives($$SELECT added_by FROM tagging.tags_of('h', '{post:1}', viewer => 'mal') WHERE tag = 'spam'$$, 'mal',
             'each sees their own application');
SELECT gives($$SELECT item FROM tagging.search('h', '!spam', viewer => 'bob')$$, 'post:2, post:1', 'a NOT does not tell');
SELECT gives($$SELECT tag, outcome FROM tagging.set_tags('h', 'post:1', '{}', actor => 'bob')$$, 'news removed',
             'an outsider''s set_tags does not mention it');
SELECT gives($$SELECT outcome FROM tagging.remove_tags('h', 'post:1', '{spam}', actor => 'bob')$$, 'absent', 'nor can he remove it');
SELECT is(sightings('h', 'spam', 'mal'), '1 1 1 1 1 1 1 1 1', 'so it is kept');
SELECT gives($$SELECT outcome FROM tagging.add_tags('h', 'post:2', '{spam}', actor => 'bob')$$, 'added',
             'adding it tells neither that it is hidden nor that it was there');
CALL run($$SELECT tagging.remove_tags('h', 'post:1', '{spam}', actor => 'eve')$$);
SELECT is(sightings('h', 'spam', 'mal'), '1 1 1 1 1 1 1 1 1', 'one applier''s removal leaves the other''s');
SELECT gives($$SELECT * FROM tagging.review_queue('h')$$, '', 'hiding queues nothing');
CALL run($$SELECT tagging.unhide_tag('h', 'spam')$$);
SELECT is(sightings('h', 'spam', NULL), '2 2 2 2 2 2 2 2 2', 'unhiding shows all of it');
SELECT refuses($$SELECT tagging.hide_tag('h', 'nosuch')$$, '42704', 'does not exist');
SELECT refuses($$SELECT tagging.approve_tag('nobody', 'spam')$$, '42704', 'does not exist');

-- Flags
CALL run($$SELECT tagging.configure('f', flags_to_hide => 3), tagging.add_tags('f', 'post:1', '{rude,crude}', actor => 'eve');
           SELECT tagging.flag_tag('f', 'rude', who, why)
           FROM (VALUES ('ann', ' offensive '), ('ann', 'again'), ('bob', '')) AS flags (who, why)$$);
SELECT is(tags_on('f', 'post:1'), 'rude, crude', 'an actor''s flags count once');
CALL run($$SELECT tagging.flag_tag('f', 'RUDE', 'cy')$$);
SELECT is(sightings('f', 'rude', 'ann'), '0 0 0 0', 'the third flagger hides the tag');
SELECT gives($$SELECT tag, cause, created_by, items, flags, reasons FROM tagging.review_queue('f')$$,
             'rude flagged eve 1 3 ["offensive"]', 'and queues it');
CALL run($$SELECT tagging.approve_tag('f', 'rude');
           SELECT tagging.flag_tag('f', 'rude', unnest('{ann,bob,cy,di}'::text[]))$$);
SELECT is(tags_on('f', 'post:1'), 'rude, crude', 'the same people cannot overrule an approval');
SELECT gives($$SELECT * FROM tagging.review_queue('f')$$, '', 'which empties the queue');
CALL run($$SELECT tagging.flag_tag('f', 'crude', 'ed'), tagging.merge_tags('f', 'crude', 'rude');
           SELECT tagging.flag_tag('f', 'crude', 'flo')$$);
SELECT gives($$SELECT tag, flags FROM tagging.review_queue('f')$$, 'rude 3', 'flags follow a merge');
CALL run($$SELECT tagging.reject_tag('f', 'rude');
           SELECT tagging.flag_tag('f', 'rude', unnest('{x,y,z}'::text[]))$$);
SELECT gives($$SELECT * FROM tagging.review_queue('f')$$, '', 'a rejected tag leaves the queue for good');
SELECT is(tags_on('f', 'post:1'), '', 'and stays hidden');
CALL run($$SELECT tagging.configure('h', flags_to_hide => 0); SELECT tagging.flag_tag('h', 'spam', unnest(numbered('u', 9)))$$);
SELECT is(tags_on('h', 'post:1'), 'spam', 'with 0, flags hide nothing');
SELECT refuses($$SELECT tagging.flag_tag('f', 'rude', NULL)$$, '22004', 'actor');
SELECT refuses($$SELECT tagging.flag_tag('f', 'nosuch', 'ann')$$, '42704', 'does not exist');
SELECT refuses($$SELECT tagging.flag_tag('f', 'rude', 'ann', repeat('x', 1001))$$, '22001', 'reason');

-- New actors
CREATE TABLE history (item text, tag text, added_by text, source text, added_at timestamptz);
INSERT INTO history
SELECT item, tag, who, source, now() - interval '1 hour' + n * interval '1 second'
FROM (VALUES (1, 'post:1', 'known', NULL, 'user'), (2, 'post:1', 'official', 'new', 'admin'),
             (3, 'post:2', 'first', 'neo', 'user'), (4, 'post:2', 'known', 'neo', 'user'), (5, 'post:2', 'KNOWN', 'neo', 'user'),
             (6, 'post:3', 'first', 'neo', 'user'), (7, 'post:3', 'second', 'neo', 'user'), (8, 'post:3', 'known', 'neo', 'user'),
             (9, 'post:3', 'third', 'neo', 'user'), (10, 'post:4', 'second', 'ann', 'user')) AS rows (n, item, tag, who, source);
CALL run($$SELECT tagging.configure(tenant, trust_after => 2) FROM unnest('{q,imported}'::text[]) tenant$$);
SELECT gives($$SELECT outcome FROM history, tagging.add_tags('q', item, ARRAY[history.tag], actor => added_by, source => source)$$,
             'added, added, pending, added, present, pending, pending, added, added, pending',
             'a new tag is pending until its author has two accepted taggings');
SELECT is(sightings('q', 'first', 'neo'), '2 2 2 2 2 2 2 2 2', 'the author sees it');
SELECT is(sightings('q', 'first', 'ann'), '0 0 0 0', 'nobody else does');
SELECT gives($$SELECT tag, cause, created_by, items FROM tagging.review_queue('q')$$, 'first new neo 2, second new neo 2',
             'it is queued');
SELECT gives($$SELECT tag FROM tagging.review_queue('q', 1)$$, 'first', 'oldest first');
CREATE VIEW incoming AS SELECT 'imported' AS tenant, * FROM history;
CALL run($$SELECT tagging.import('incoming')$$);
SELECT set_eq($$SELECT item, tag, state, added_by FROM tagging.taggings WHERE tenant = 'imported'$$,
              $$SELECT item, tag, state, added_by FROM tagging.taggings WHERE tenant = 'q'$$, 'import decides as the calls do');
CALL run($$SELECT tagging.approve_tag('q', 'first'), tagging.reject_tag('q', 'second')$$);
SELECT is(sightings('q', 'first', 'ann'), '2 2 2 2 2 2 2 2 2', 'approval shows it');
SELECT is(sightings('q', 'second', 'bob'), '0 0 0 0', 'rejection does not');
SELECT gives($$SELECT * FROM tagging.review_queue('q')$$, '', 'both leave the queue');

-- States survive the view and import.
CALL run($$SELECT tagging.add_tags('s', 'post:1', '{spam}', source => 'ml_model', confidences => '{0.1}');
           SELECT tagging.add_tags('s', 'post:2', '{spam}', actor => 'eve'), tagging.hide_tag('s', 'spam');
           CREATE TABLE exported AS SELECT * FROM tagging.taggings WHERE tenant = 's';
           UPDATE exported SET tenant = 'copy';
           SELECT tagging.import('exported')$$);
SELECT gives($$SELECT item, state FROM tagging.taggings WHERE tenant = 'copy'$$, 'post:1 suggested, post:2 hidden',
             'a hidden tag stays hidden though its first row is a suggestion');
UPDATE exported SET tenant = 'h';
SELECT refuses($$SELECT tagging.import('exported')$$, '23514', 'not hidden', 'import does not publish a hidden row');

\ir end.psql
