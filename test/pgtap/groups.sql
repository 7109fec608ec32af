-- Exclusive groups. test_groups.py has races and a random run.
\ir begin.psql

CREATE FUNCTION adds(item text, tags text[], actor text = NULL, source text = 'user', confidences float8[] = NULL)
RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(tag || ' ' || outcome, ', ') FROM tagging.add_tags('t', $1, $2, NULL, NULL, $3, $4, $5)
$$;
CREATE FUNCTION states_on(item text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(tag || ' ' || state, ', ' ORDER BY tag) FROM tagging.taggings t WHERE tenant = 't' AND t.item = $1
$$;

-- Defining
CALL run($$SELECT adds('a', '{p:high,x}'), adds('a', '{p:low}', source => 'admin'), adds('b', '{p:low}'),
                  adds('b', '{p:high}', 'eye', 'ml_model', '{1}'), adds('c', '{p:low}')$$);
SELECT refuses($$SELECT tagging.define_group('t', 'p:')$$, '23514', 'items "a", "b" would have two tags');
SELECT refuses($$SELECT tagging.define_group('t', ' ')$$, '22023', 'blank');
SELECT refuses($$SELECT tagging.define_group('t', 'p:* ')$$, '22023', 'star');
SELECT refuses($$SELECT tagging.define_group('t', 'p:', 'ignore')$$, '22023', 'on_conflict');
SELECT is(tagging.define_group('t', ' P: ', resolve => true), 2::bigint, 'resolve counts the items that it changed');
SELECT is(tags_on('t', 'a'), 'x, p:low', 'it keeps the latest');
SELECT is(tags_on('t', 'b'), 'p:low', 'but a person''s before a model''s');
CALL run($$SELECT tagging.define_group('t', 'p:'), tagging.define_group('t', 'state/'),
                  tagging.define_group('t', 'State-', 'Reject')$$);
SELECT gives($$SELECT prefix, on_conflict FROM tagging.groups WHERE tenant = 't' ORDER BY 1$$,
             'P: replace, state/ reject', 'defining it again changes only on_conflict');

-- Writes
SELECT is(adds('a', '{y,p:high}'), 'y added, p:high added, p:low removed', 'a write replaces, whatever the source');
SELECT is(adds('a', '{p:high,P:HIGH}', 'ann'), 'p:high present', 'a tag is no rival of itself');
SELECT refuses($$SELECT adds('new', '{p:low,p:mid}')$$, '23514', 'cannot both be');
SELECT refuses($$SELECT tagging.set_tags('t', 'a', '{p:high,p:low}', seen => '{p:high}')$$, '23514', 'cannot both be');
SELECT is(adds('a', '{state/open,statement}'), 'state-open added, statement added', 'a separator ends the word');
SELECT refuses($$SELECT adds('a', '{state/done}')$$, '23514', 'already has a tag of group "state/"');
SELECT gives($$SELECT tag, outcome FROM tagging.set_tags('t', 'a', '{state/done}', prefix => 'state/')$$,
             'state-done added, state-open removed', 'set_tags swaps a tag of a group that rejects');
CALL run($$SELECT tagging.configure('t', max_tags_per_item => 1)$$);
SELECT is(adds('c', '{p:mid}'), 'p:mid added, p:low removed', 'a replacement needs no room');
CALL run($$SELECT tagging.configure('t', max_tags_per_item => 50)$$);

-- Models
SELECT is(adds('c', '{p:high}', 'eye', 'ml_model', '{1}'), 'p:high suggested', 'a model does not displace a person');
SELECT gives($$SELECT tag, outcome FROM tagging.confirm_suggestions('t', 'c', '{p:high}', 'ann')$$,
             'p:high added, p:mid removed', 'a person who confirms it does');
SELECT is(adds('m', '{p:high,p:low,p:mid}', 'eye', 'ml_model', '{1,0.5,0.4}'),
          'p:high added, p:low suggested, p:mid suggested', 'suggestions do not count');
SELECT refuses($$SELECT tagging.confirm_suggestions('t', 'm', '{p:low,p:mid}')$$, '23514', 'cannot both be');
SELECT is(adds('m', '{p:low}', 'eye', 'ml_model', '{1}'), 'p:low added, p:high removed', 'a model replaces a model');
SELECT is(adds('m', '{p:high}'), 'p:high added, p:low removed', 'so does a person');
SELECT is(states_on('m'), 'p:high active, p:low rejected, p:mid suggested', 'which is remembered as a removal');

-- Hidden and pending tags
CALL run($$SELECT tagging.configure('t', trust_after => 9)$$);
SELECT is(adds('h', '{p:new,state/new}', 'eve'), 'p:new pending, state-new pending', 'a newcomer''s tags wait');
SELECT is(adds('h', '{p:low,state/open}'), 'p:low added, state-open added', 'they neither block nor are named');
SELECT is(adds('c', '{p:new}', 'eve'), 'p:new pending, p:high removed', 'one replaces what its giver sees');
CALL run($$SELECT tagging.approve_tag('t', 'p:new'), tagging.approve_tag('t', 'state/new'),
                  tagging.configure('t', trust_after => 0)$$);
SELECT is(tags_on('t', 'h') || '; ' || tags_on('t', 'c'), 'p:low, state-open; p:new', 'approval makes no second member');

-- Curation
SELECT refuses($$SELECT tagging.rename_tag('t', 'x', 'p:x')$$, '23514', 'item "a" would have two');
SELECT refuses($$SELECT tagging.upsert_tag('t', 'x', slug => 'p:x')$$, '23514', 'item "a" would have two');
SELECT refuses($$SELECT tagging.merge_tags('t', 'x', 'p:low')$$, '23514', 'item "a" would have two');
SELECT refuses($$SELECT tagging.add_synonym('t', 'x', 'p:low', true)$$, '23514', 'item "a" would have two');
SELECT tagging.merge_tags('t', 'x', 'p:high') AS joined \gset
SELECT tagging.merge_tags('t', 'p:new', 'y') AS left_group \gset
SELECT is(adds('c', '{x}'), 'p:high added', 'a merged tag is its target');
SELECT refuses(format($$SELECT tagging.undo_merge('t', %s)$$, :left_group), '23514', 'item "c" would have two');
SELECT lives_ok(format($$SELECT tagging.undo_merge('t', %s)$$, :joined), 'an undo that breaks nothing');
CALL run($$SELECT adds('s', '{p:on-hold}', 'ann'), adds('s', '{p:onhold}', 'bob')$$);
SELECT refuses($$SELECT tagging.split_tag('t', 'p:onhold')$$, '23514', 'item "s" would have two');

-- Imports
CREATE TABLE incoming AS SELECT 't' AS tenant, * FROM (VALUES ('b', 'p:high'), ('i', 'p:one'), ('i', 'p:two')) v (item, tag);
SELECT refuses($$SELECT tagging.import('incoming')$$, '23514', 'row 3.*cannot both be');
SELECT gives($$SELECT imported, skipped FROM tagging.import('incoming', skip_errors => true)$$, '2 1',
             'an import skips an item''s second member');
SELECT is(tags_on('t', 'b') || '; ' || tags_on('t', 'i'), 'p:high; p:one', 'and replaces one that was there');

-- Tracked tables
CREATE TABLE posts (id integer PRIMARY KEY, labels text[]);
INSERT INTO posts VALUES (1, '{q:a,q:b}'), (2, '{state/open}');
CALL run($$SELECT tagging.track('posts', 't', 'post', tags_column => 'labels'), adds('post:2', '{p:low}', NULL, 'admin')$$);
SELECT refuses($$SELECT tagging.define_group('t', 'q:', resolve => true)$$, '23514', 'post:1.*labels');
SELECT refuses($$INSERT INTO posts VALUES (3, '{p:low,p:high}')$$, '23514', 'cannot both be');
SELECT refuses($$INSERT INTO posts SELECT n, '{p:low,p:high}' FROM generate_series(3, 30) n$$, '23514', 'cannot both be');
SELECT refuses($$UPDATE posts SET labels = labels || '{state/done}' WHERE id = 2$$, '23514', 'cannot both be');
UPDATE posts SET labels = '{state/done,p:high}' WHERE id = 2;
SELECT is(tags_on('t', 'post:2'), 'state-done, p:high', 'a column replaces its own tag and an admin''s');
SELECT refuses($$SELECT adds('post:2', '{p:low}', NULL, 'admin')$$, '23514', 'labels');
SELECT is(adds('post:2', '{p:low}', 'eye', 'ml_model', '{1}'), 'p:low suggested', 'a model only suggests');

-- Ending
SELECT gives($$SELECT tagging.drop_group('t', 'p:') AS first, tagging.drop_group('t', 'p:') AS again$$, 'true false',
             'drop_group says whether there was one');
SELECT is(adds('b', '{p:low,p:mid}'), 'p:low added, p:mid added', 'the rule is gone');
SELECT gives($$SELECT kind, detail ->> 'prefix' AS prefix, detail ->> 'on_conflict' AS on_conflict
               FROM tagging.read_events(for_tenant => 't') WHERE kind LIKE 'group%'$$,
             'group_defined P: replace, group_defined state/ replace, group_defined state/ reject, '
             'group_dropped P: replace', 'each change has an event');
INSERT INTO tagging_internal.tag_groups
SELECT id, 'p:', false, false, 'p:', false FROM tagging_internal.tenants WHERE name = 't';
SELECT gives($$SELECT * FROM tagging.verify('t')$$, 't group "p:" has two tags on 1 item', 'verify finds a breach');
CALL run($$SELECT tagging.drop_group('t', 'p:'), tagging.define_group('many', p || ':') FROM unnest(numbered('g', 500)) p$$);
SELECT refuses($$SELECT tagging.define_group('many', 'more:')$$, '54000', '500 groups');

\ir end.psql
