-- What a form needs: the order of set_tags, and refusals that a program can read.
\ir begin.psql

CREATE FUNCTION saved(tags text[], seen text[] = NULL, prefix text = NULL) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM tagging.set_tags('t', 'a', tags, seen => seen, prefix => prefix);
    RETURN tags_on('t', 'a');
END
$$;
SELECT is(saved('{a,b,c}'), 'a, b, c', 'a new item');
SELECT is(saved('{c,new,a,b}'), 'c, new, a, b', 'set_tags stores the order');
CALL run($$SELECT tagging.add_tags('t', 'a', '{b,z}', source => 'admin')$$);
SELECT is(saved('{b,a,k:1,k:2}'), 'b, a, z, k:1, k:2', 'also of a tag that another source gave too');
SELECT is(saved('{k:2,k:1}', prefix => 'k:'), 'b, a, z, k:2, k:1', 'a prefix leaves the others in place');
SELECT is(saved('{last,a,b}', '{b,a}'), 'a, b, z, k:2, k:1, last', 'with seen, new tags go last');
SELECT is(saved('{b,a}', '{b,a}'), 'a, b, z, k:2, k:1, last', 'a form that moved nothing undoes no other move');

CREATE FUNCTION refusal(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rule text;
    detail text;
BEGIN
    EXECUTE statement;
    RETURN 'accepted';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS rule = CONSTRAINT_NAME, detail = PG_EXCEPTION_DETAIL;
    ASSERT rule = detail::jsonb ->> 'rule';
    RETURN concat_ws(' ', SQLSTATE, rule, detail::jsonb -> 'names');
END
$$;
CALL run($$SELECT tagging.add_tags('r', 'a', '{Spam,old,p:1}'), tagging.block_tags('r', '{spam,"say \"hi\""}'),
                  tagging.archive_tag('r', 'old'), tagging.set_allowlist('r', 'bug', '{open}'),
                  tagging.define_group('r', 'p:', 'reject'), tagging.configure('managed', managed => true),
                  tagging.configure('small', 1, 3), tagging.configure('slow', rate_limit => 1),
                  tagging.add_tags('scoped', 'a', '{}', 'red')$$);
SELECT is(refusal(format('SELECT tagging.add_tags(%s)', arguments)), expected, expected) FROM (VALUES
    ($$'r', 'b', ARRAY['SPAM', 'fine', 'Say "Hi"']$$, '23514 blocked ["Say \"Hi\"", "SPAM"]'),
    ($$'r', 'bug:1', '{One,open,Two}'$$, '23514 not_allowed ["One", "Two"]'),
    ($$'r', 'b', '{OLD,spam}'$$, '23514 archived ["OLD"]'),
    ($$'r', 'a', '{P:2}'$$, '23514 group_taken ["P:2"]'),
    ($$'r', 'b', '{P:1,P:2,P:3}'$$, '23514 two_in_group ["P:1", "P:2", "P:3"]'),
    ($$'managed', 'a', '{x,y,X}'$$, '23514 not_in_vocabulary ["x", "y"]'),
    ($$'small', 'a', '{Long,ok}'$$, '22001 too_long ["Long"]'),
    ($$'small', 'a', '{a,b,c}'$$, '54000 too_many_tags ["b", "c"]'),
    ($$'slow', 'a', '{a,b}', actor => 'ann'$$, '53400 rate_limit []'),
    ($$'scoped', 'b', '{a}'$$, '23514 scope_required []'),
    ($$'scoped', 'a', '{a}', 'blue'$$, '23514 wrong_scope []'),
    ($$'scoped', 'a', '{a}', restricted => true$$, '23514 wrong_restriction []')) cases (arguments, expected);

\ir end.psql
