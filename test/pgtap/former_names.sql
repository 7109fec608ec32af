-- The names that a tag had before a merge or a rename.
\ir begin.psql

CREATE FUNCTION completes(typed text, scopes text[] = NULL) RETURNS text LANGUAGE sql AS $$
    SELECT coalesce(string_agg(matched, ', '), '') FROM tagging.suggest('t', $1, scopes => $2)
$$;

CALL run($$SELECT tagging.add_tags('t', 'open', '{launch,liftoff,rude,spam,docker}', scope => '');
           SELECT tagging.add_tags('t', 'secret', '{codename,skunkworks}', scope => 'private');
           SELECT tagging.hide_tag('t', 'spam');
           SELECT tagging.merge_tags('t', name, 'launch') FROM unnest('{codename,liftoff,rude,spam}'::text[]) name;
           SELECT tagging.block_tags('t', '{rude}');
           SELECT tagging.rename_tag('t', 'skunkworks', 'lab'); SELECT tagging.add_tags('t', 'open', '{lab}');
           SELECT tagging.rename_tag('t', 'docker', 'containers')$$);

SELECT is(completes('code') || completes('codenane'), '', 'a name from another scope is not offered');
SELECT is(completes('code', '{private}'), 'codename', 'except in that scope');
SELECT is(completes('lift') || ' ' || completes('dock'), 'liftoff docker', 'a name that everyone saw is');
SELECT is(completes('rud') || completes('spa') || completes('skunk'), '', 'a blocked, hidden or private one is not');
SELECT is(tagging.count_items('t', 'skunkworks'), 1::bigint, 'which still leads to its tag');

SELECT ok('{docker}'::tagging.tagset @@ tagging.canonical_query('t', name)
          AND '{containers}'::tagging.tagset @@ tagging.canonical_query('t', name)
          AND NOT '{docker}'::tagging.tagset @@ tagging.canonical_query('t', '!' || name), 'a column is found as ' || name)
FROM unnest('{docker,containers}'::text[]) name;
SELECT is(tagging.canonical_query('t', 'launch & lab')::text, '(launch | liftoff) & lab', 'a query tells of no unseen name');
SELECT is(tagging.canonical_query('t', 'codename')::text, 'codename | launch | liftoff', 'but keeps the one typed');
SELECT is(tagging.canonical_query('t', 'launch', '{private}')::text, 'codename | launch | liftoff', 'within scopes');
SELECT is(tagging.canonical_query('t', 'launch & lab', '{*}')::text,
          '(codename | launch | liftoff | rude | spam) & (lab | skunkworks)', 'every scope gives every name');
SELECT refuses($$SELECT tagging.canonical_query('t', array_to_string(array_fill('docker'::text, '{5001}'), '|'))$$,
               '54000', 'too many terms');

CALL run($$SELECT tagging.add_synonym('t', 'skunkworks', 'lab')$$);
SELECT is(completes('skunk'), 'skunkworks', 'a curator can have it offered');

CALL run($$SELECT tagging.configure('t', merge_undo_days => 0)$$);
DO $$BEGIN WHILE tagging_internal.repoint_batch('t') LOOP END LOOP; END$$;
SELECT is_empty('SELECT FROM tagging_internal.tags WHERE merged_into IS NOT NULL', 'after re-pointing');
SELECT is(completes('code') || completes('rud') || completes('spa') || completes('lift'), 'liftoff', 'the same names show');

\ir end.psql
