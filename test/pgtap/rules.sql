-- The blocklist, allowlists, managed mode and the rate limit, through calls and through import.
\ir begin.psql

CREATE TABLE incoming (tenant text, item text, tag text, added_by text, added_at timestamptz);
CREATE FUNCTION import_one(tenant text, item text, tag text) RETURNS bigint LANGUAGE sql AS $$
    TRUNCATE incoming;
    INSERT INTO incoming VALUES ($1, $2, $3);
    SELECT imported FROM tagging.import('incoming');
$$;

-- The blocklist
CALL run($$SELECT tagging.add_tags('b', 'post:1', '{Free Money,casino-night,case,cats}', actor => 'eve');
           SELECT tagging.add_synonym('b', 'casino cats', 'cats')$$);
SELECT gives($$SELECT tag FROM tagging.block_tags('b', '{FREEMONEY," ",NULL,unused}')$$, 'free-money',
             'blocking a tag in use hides it');
SELECT gives($$SELECT tag FROM tagging.block_tags('b', '{casino,casinoa,casinoz,zz}', prefixes => true)$$,
             'casino-night', 'so does blocking its prefix, but not that of its synonym');
SELECT is(tags_on('b', 'post:1'), 'case, cats', 'others no longer see them');
SELECT gives($$SELECT tag FROM tagging.block_tags('b', '{free-money}')$$, '', 'blocking again changes nothing');
SELECT refuses(format($$SELECT tagging.add_tags('b', 'post:2', ARRAY['fine', %L])$$, name), '23514', 'is blocked')
FROM unnest(ARRAY['free money', 'Free_Money!', 'ＦＲＥＥ　ＭＯＮＥＹ', 'f r e e m o n e y', E'free\u200Bmoney', 'UN-USED',
                  'casino', 'Ca Sino Royale', 'casinob', 'casino night', 'casino cats', 'zzz']) name;
SELECT refuses(format($$SELECT import_one('b', 'post:2', %L)$$, name), '23514', 'is blocked')
FROM unnest(ARRAY['free money', 'unused', 'casino cats']) name;
SELECT gives($$SELECT count(*) FROM tagging.add_tags('b', 'post:2', '{casin,casinp,free,free money 2,z,a}')$$, '6',
             'names near a blocked one pass');
SELECT gives($$SELECT outcome FROM tagging.add_tags('other', 'post:1', '{casino}')$$, 'added', 'as do other tenants');
SELECT gives($$SELECT outcome FROM tagging.set_tags('b', 'post:1', '{free money,casino night,case,cats}', actor => 'eve')$$,
             'present, present, present, present', 'who applied a blocked tag can still save the item');
SELECT refuses($$SELECT tagging.add_tags('b', 'post:1', '{free money}', actor => 'bob')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.upsert_tag('b', 'Casinos')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.upsert_tag('b', 'Casinos', slug => 'harmless')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.rename_tag('b', 'case', 'Casinos')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.unhide_tag('b', 'free money')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.approve_tag('b', 'casino night')$$, '23514', 'is blocked');
SELECT refuses($$SELECT tagging.block_tags('b', NULL)$$, '22004', 'tags');
SELECT refuses($$SELECT tagging.block_tags('b', ARRAY[E'a\x01'])$$, '22P02', '');
CALL run($$SELECT tagging.unblock_tags('b', '{free money,never blocked,casino}')$$);
SELECT gives($$SELECT * FROM tagging.list_blocked('b')$$, 'unused false, casino true, casinoa true, casinoz true, zz true',
             'a name and a prefix are unblocked apart');
SELECT is(tags_on('b', 'post:1'), 'case, cats', 'unblocking shows nothing');
CALL run($$SELECT tagging.unhide_tag('b', 'free money')$$);
SELECT is(tags_on('b', 'post:1'), 'free-money, case, cats', 'until the tag is unhidden');

-- Every name of up to four letters, against prefixes that share their starts.
CREATE TABLE words AS
SELECT DISTINCT a || b || c || d AS word
FROM unnest('{a,b,c}'::text[]) a, unnest('{a,b,c,""}'::text[]) b, unnest('{a,b,c,""}'::text[]) c, unnest('{a,b,""}'::text[]) d;
CREATE TABLE prefixes AS SELECT unnest('{ab,abab,abc,aca,bab,bbba,c,cab}'::text[]) AS prefix;
CALL run($$SELECT tagging.block_tags('words', array_agg(prefix), true) FROM prefixes;
           INSERT INTO incoming SELECT 'words', word, word FROM words;
           SELECT tagging.import('incoming', skip_errors => true)$$);
SELECT set_eq($$SELECT tag FROM tagging.list_tags('words')$$,
              'SELECT word FROM words WHERE NOT EXISTS (SELECT FROM prefixes WHERE word ^@ prefix)',
              'exactly the names under a prefix are blocked');

-- Allowlists
CALL run($$SELECT tagging.add_tags('a', 'jira:issue:1', '{legacy}');
           SELECT tagging.set_allowlist('a', 'jira', '{Bug,Feature,Epic}');
           SELECT tagging.set_allowlist('a', 'jira:issue', '{bug,feature,task}');
           SELECT tagging.set_allowlist('a', 'audit', '{}');
           SELECT tagging.add_synonym('a', 'defect', 'bug')$$);
SELECT gives($$SELECT * FROM tagging.list_allowed('a')$$,
             'audit [], jira ["bug","epic","feature"], jira:issue ["bug","feature","task"]', 'the lists');
SELECT gives($$SELECT tag FROM tagging.suggest('a', 'ep')$$, 'epic', 'their tags are offered before they are used');
SELECT gives($$SELECT outcome FROM tagging.set_tags('a', 'jira:issue:1', '{legacy,Defect}')$$, 'present, added',
             'an item keeps its tags, and a synonym of an allowed tag passes');
SELECT refuses(format($$SELECT tagging.add_tags('a', %L, ARRAY[%L])$$, item, tag), '23514', 'not allowed')
FROM (VALUES ('jira:issue:2', 'legacy'), ('jira:issue:2', 'epic'), ('jira:issue:2', 'task'), ('jira:board:1', 'new'),
             ('audit:1', 'bug')) AS refused (item, tag);
SELECT refuses($$SELECT tagging.add_tags('a', 'audit:1', '{x}', source => 'ml_model', confidences => '{0.2}')$$,
               '23514', 'not allowed');
SELECT refuses($$SELECT import_one('a', 'jira:1', 'task')$$, '23514', 'not allowed');
SELECT gives($$SELECT count(*) FROM unnest('{jiras:1,jira,post:jira:1}'::text[]) i, tagging.add_tags('a', i, '{free}')$$,
             '3', 'other types are free');
CALL run($$SELECT tagging.rename_tag('a', 'bug', 'Fault'), tagging.merge_tags('a', 'feature', 'free')$$);
SELECT gives($$SELECT tag FROM tagging.add_tags('a', 'jira:issue:3', '{fault,free}')$$, 'fault, free',
             'a list follows renames and merges');
CALL run($$SELECT tagging.set_allowlist('a', 'jira', '{task}'), tagging.drop_allowlist('a', 'audit')$$);
SELECT refuses($$SELECT tagging.add_tags('a', 'jira:9', '{epic}')$$, '23514', 'not allowed', 'a new list replaces the old');
SELECT is(import_one('a', 'audit:1', 'anything'), 1::bigint, 'a dropped list allows all');
SELECT refuses($$SELECT tagging.set_allowlist('a', 'jira:', '{}')$$, '22023', 'item type');
SELECT refuses($$SELECT tagging.set_allowlist('a', 'jira', NULL)$$, '22004', 'drop_allowlist');

-- Managed mode
CALL run($$SELECT tagging.configure('m', managed => true), tagging.upsert_tag('m', 'Approved')$$);
SELECT gives($$SELECT outcome FROM tagging.add_tags('m', 'post:1', '{APPROVED}')$$, 'added', 'a curator''s tag can be used');
SELECT refuses($$SELECT tagging.set_tags('m', 'post:1', '{approved,novel}')$$, '23514', 'only curators');
SELECT refuses($$SELECT import_one('m', 'post:1', 'novel')$$, '23514', 'only curators');
SELECT gives($$SELECT outcome FROM tagging.remove_tags('m', 'post:1', '{novel}')$$, 'absent', 'removing creates nothing');
CALL run($$SELECT tagging.configure('m', managed => false)$$);
SELECT is(import_one('m', 'post:1', 'novel'), 1::bigint, 'the mode can be switched off');

-- The rate limit
SELECT gives($$SELECT count(*) FROM generate_series(1, 20) n, tagging.add_tags('r', 'old:' || n, numbered('t', 50), actor => 'eve')$$,
             '1000', 'there is no limit by default');
CALL run($$SELECT tagging.configure('r', rate_limit => 3, rate_period_seconds => 3600);
           SELECT tagging.add_tags('r', 'post:1', '{a,b}', actor => 'eve')$$);
SELECT refuses($$SELECT tagging.add_tags('r', 'post:2', '{a,b}', actor => 'eve')$$, '53400', '3 tags in 3600 seconds');
SELECT gives($$SELECT outcome FROM tagging.add_tags('r', 'post:1', '{a,b,c}', actor => 'eve')$$, 'present, present, added',
             'repeats and refused calls cost nothing');
CALL run($$SELECT tagging.remove_tags('r', 'post:1', '{a,b,c}', actor => 'eve')$$);
SELECT refuses($$SELECT tagging.set_tags('r', 'post:1', '{a}', actor => 'eve')$$, '53400', 'too fast', 'removing refunds nothing');
SELECT gives($$SELECT count(*) FROM tagging.add_tags('r', 'post:2', '{a,b,c}', actor => 'bob')$$, '3', 'each actor has their own');
SELECT gives($$SELECT count(*) FROM tagging.add_tags('r', 'post:3', '{a,b,c,d}', actor => 'eve', source => 'admin')$$, '4',
             'and other sources have none');
TRUNCATE incoming;
INSERT INTO incoming SELECT 'r', 'post:4', unnest(numbered('t', 9)), 'eve', now() - interval '2 hours';
SELECT gives($$SELECT imported FROM tagging.import('incoming')$$, '9', 'history can be imported');
UPDATE incoming SET item = 'post:5', added_at = NULL;
SELECT refuses($$SELECT tagging.import('incoming')$$, '53400', 'too fast', 'but import is no way round the limit');
UPDATE tagging_internal.tallies SET opened_at = opened_at - interval '1 hour';
SELECT gives($$SELECT count(*) FROM tagging.add_tags('r', 'post:1', '{a,b,c}', actor => 'eve')$$, '3', 'the period passes');
SELECT gives($$SELECT taggings FROM tagging_internal.tallies WHERE actor = 'eve'$$, '3', 'and its tallies go');
SELECT refuses($$SELECT tagging.configure('r', rate_limit => -1)$$, '22023', 'rate_limit');

\ir end.psql
