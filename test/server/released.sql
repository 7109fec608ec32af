-- Every kind of state that the last release can store. It runs on that release, so it uses nothing newer.
SELECT tagging.configure(NULL, max_tag_length => 40);

-- Events that were pruned, and a merge that is final.
SELECT tagging.add_tags('t', 'post:first', '{Ancient,Lasting}', actor => 'ann');
SELECT tagging.merge_tags('t', 'ancient', 'lasting'), tagging.configure('t', merge_undo_days => 0);
SELECT tagging.configure_events('0');
CALL tagging.maintain();
SELECT tagging.configure_events('30 days');

-- Enough for several blocks, and for two pages of an export.
CREATE VIEW bulk AS
SELECT tenant, (ARRAY['post', 'jira:issue'])[n % 2 + 1] || ':' || n AS item, tag, 'user ' || n % 5 AS added_by,
       timestamptz '2024-03-10 12:00Z' - n * interval '5 minutes' AS added_at,
       (ARRAY['red', 'blue'])[n % 7] AS scope, n % 23 = 0 AS restricted
FROM (VALUES ('t', 2500), ('u', 30)) AS sized (tenant, size), generate_series(1, size) n,
     unnest(ARRAY[(ARRAY['Java', 'Machine Learning', 'skill:Go'])[n % 3 + 1], 'Topic ' || n % 101,
                  (ARRAY['Straße', '機械学習', 'C++', 'Old', 'Sealed'])[n % 11 + 1]]) AS tag
WHERE tag IS NOT NULL;
SELECT tagging.import('bulk', events => false);

-- Merge 2 is being re-pointed, 3 was undone, and 4 is open.
SELECT tagging.merge_tags('t', 'sealed', 'java');
SELECT tagging_internal.repoint_batch('t');
SELECT tagging.configure('t', merge_undo_days => 30, auto_apply_confidence => 0.8, flags_to_hide => 2,
                         rate_limit => 20, rate_period_seconds => 86400);
SELECT tagging.undo_merge('t', tagging.merge_tags('t', 'topic 1', 'topic 2'));
SELECT tagging.merge_tags('t', 'old', 'c++');

-- All that follows is still in the log.
SELECT tagging.add_synonym('t', 'ML', 'machine learning'), tagging.rename_tag('t', 'topic 3', 'Third Topic');
SELECT tagging.upsert_tag('t', 'Jsonnet', description => 'A language', color => '#123456');
SELECT tagging.upsert_tag('t', 'Json.NET', slug => 'json-dotnet');
SELECT tagging.archive_tag('t', 'topic 4'), tagging.delete_tag('t', 'topic 5'), tagging.hide_tag('t', 'topic 6');
SELECT tagging.add_tags('t', 'post:new', '{json.net,jsonnet,ml,old,Rude,Odd}', scope => '', actor => 'ann');
SELECT tagging.add_tags('t', 'post:new', '{cat,dog,fox}', source => 'ml_model', confidences => '{0.95,0.5,0.6}');
SELECT tagging.reject_suggestions('t', 'post:new', '{fox}', 'ann');
SELECT tagging.add_tags('t', 'bare', '{}', scope => 'red', restricted => true);
SELECT tagging.move_item('t', 'post:2', 'red'), tagging.delete_item('t', 'post:4');
SELECT tagging.remove_tags('t', 'post:6', '{java}');
SELECT tagging.flag_tag('t', 'rude', 'bob', 'It is'), tagging.flag_tag('t', 'rude', 'cy');
SELECT tagging.flag_tag('t', 'odd', 'bob');
SELECT tagging.block_tags('t', '{spam}'), tagging.block_tags('t', '{casino}', prefixes => true);
SELECT tagging.set_allowlist('t', 'ticket', '{Bug,Java}');
SELECT tagging.add_tags('t', 'post:busy', ARRAY(SELECT 'topic ' || generate_series(20, 39)), '', actor => 'busy');
SELECT tagging.configure('u', trust_after => 1000);
SELECT tagging.add_tags('u', 'post:new', '{Unproven}', scope => '', actor => 'newcomer');

-- Short names whose final minus the release dropped.
SELECT tagging.add_tags('t', 'post:graded', '{A-,A+,BB-,Good,Fair,O-}', scope => '');
SELECT tagging.add_synonym('t', 'B-', 'good'), tagging.add_synonym('t', 'C', 'good');
SELECT tagging.add_synonym('t', 'C-', 'fair'), tagging.block_tags('t', '{F-}');
SELECT tagging.block_tags('t', '{v1.}', prefixes => true);

SELECT tagging.ack_events('indexer', tagging.latest_seq() - 5);
-- Nobody has read these events, so they have no numbers.
SELECT tagging.add_tags('u', 'post:last', '{Java,C++}', scope => 'blue', actor => 'user 1');

SELECT tagging.grant_access('old_reader', 'read', '{t}'), tagging.grant_access('old_writer', 'write');
SELECT tagging.grant_access('old_writer', 'inspect', '{u}');

-- A user's own objects.
CREATE TABLE posts AS
SELECT n, format('Node.js, Straße, topic %s', n % 50)::tagging.tagset AS tags,
       format('Café %s', n)::tagging.tag AS tag, '"r&b" & !topic 1*'::tagging.tagquery AS query
FROM generate_series(1, 500) n;
CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (pairs = true));
CREATE INDEX ON posts (tags);
CREATE INDEX ON posts (tag);

CREATE TABLE grades AS SELECT grade, grade::tagging.tag AS tag FROM unnest('{A-,A,java-}'::text[]) grade;
CREATE INDEX grades_normalized ON grades (tagging.normalize_tag(grade));
CREATE INDEX grades_stored ON grades (tag);

CREATE VIEW popular AS
SELECT tenant, tag, tagging.count_items(tenant, tag, '{*}') AS items,
       (SELECT item FROM tagging.search(tenant, tag) LIMIT 1)
FROM tagging.tags WHERE items > 500;

-- One view that depends on every function and view of ours, none of which an update may then drop.
SELECT format('CREATE VIEW on_everything AS SELECT WHERE false %s', string_agg(format('AND EXISTS (%s)', query), ' '))
FROM (SELECT format('SELECT * FROM tagging.%I(%s)', proname,
                    (SELECT string_agg('NULL::' || type::regtype, ', ') FROM unnest(proargtypes) type))
      FROM pg_proc WHERE pronamespace = 'tagging'::regnamespace AND prokind = 'f' AND provolatile <> 'i'
      UNION ALL
      SELECT 'TABLE ' || oid::regclass FROM pg_class WHERE relnamespace = 'tagging'::regnamespace AND relkind = 'v'
) AS uses (query) \gexec

CREATE VIEW incoming AS SELECT 't' AS tenant, 'i:1' AS item, 'c' AS tag;
CREATE TABLE exported AS
SELECT tenant, pages.* FROM unnest('{t,u}'::text[]) tenant, tagging.export_tenant(tenant) pages;
CREATE TABLE saved_cursor AS SELECT cursor FROM tagging.search('t', 'java', scopes => '{}') OFFSET 19;
CREATE TABLE filled_at AS SELECT clock_timestamp();
