\ir begin.psql

-- The names of the tags that some typed names lead to.
CREATE FUNCTION leads(tenant text, VARIADIC typed text[]) RETURNS text
RETURN answer(format($$SELECT name FROM unnest(%L::text[]) typed LEFT JOIN tagging.get_tag(%L, typed) ON true$$,
                     typed, tenant));
CREATE FUNCTION carried(tenant text) RETURNS text
RETURN answer(format($$SELECT item, name FROM tagging.taggings WHERE tenant = %L$$, tenant));
-- Gives item 1 the first name, item 2 the second, and so on.
CREATE PROCEDURE give(tenant text, VARIADIC typed text[]) LANGUAGE sql AS $$
    SELECT count(*) FROM unnest(typed) WITH ORDINALITY t (one, n), tagging.add_tags(tenant, n::text, ARRAY[one])
$$;

-- How a name resolves
CALL run($$SELECT tagging.upsert_tag('r', 'cattail'), tagging.upsert_tag('r', 'cat_tail', slug => 'feline-tail');
           SELECT tagging.upsert_tag('r', 'cat/tail', slug => 'cat-or-tail')$$);
SELECT is(leads('r', 'CAT_TAIL', 'cat/tail'), 'cat_tail, cat/tail', 'an exact pin comes first');
CALL run($$SELECT tagging.delete_tag('r', 'cat/tail')$$);
SELECT is(leads('r', 'Cat Tail', 'cat-tail', 'catt ail', 'cat.tail'), 'cat_tail, cat_tail, cattail, cattail',
          'then a pin with the same slug, then the identity');
SELECT gives($$SELECT tag FROM tagging.add_tags('r', 'i', '{cat tail}')$$, 'feline-tail', 'in writes');
SELECT is(tagging.count_items('r', 'cat tail & !cattail'), 1::bigint, 'and in queries');
CALL run($$SELECT tagging.upsert_tag('r', 'working!!', slug => 'wagnaria'), tagging.upsert_tag('r', 'a_b', slug => 'x')$$);
SELECT is(leads('r', 'working', 'a b'), 'NULL, a_b', 'a pin leaves the bare identity free');
CALL run($$SELECT tagging.upsert_tag('r', 'working')$$);
SELECT is(leads('r', 'working', 'working?', 'WORKING!!'), 'working, working, working!!',
          'and never takes the slug of the tag that has it');

-- upsert_tag with a slug, beside a tag of the same identity
CALL give('u', 'cattail');
SELECT refuses($$SELECT tagging.upsert_tag('u', 'cat_tail', slug => 'cat-tail')$$, '42710', '"cattail".*"cat-tail-alt"');
SELECT gives($$SELECT tag, created FROM tagging.upsert_tag('u', 'cat_tail', slug => 'cat-tail-alt')$$,
             'cat-tail-alt true', 'the slug in the hint works');
SELECT gives($$SELECT tag, created FROM tagging.upsert_tag('u', 'CatTail', slug => 'catt-ail')$$, 'catt-ail false',
             'a tag''s own name still changes its slug');
CALL run($$SELECT tagging.add_synonym('u', 'bulrush', 'cattail')$$);
SELECT refuses($$SELECT tagging.upsert_tag('u', 'bul_rush', slug => 'bul-rush')$$, '42710', '"catt-ail"');

-- Synonyms with one slug
CALL run($$SELECT tagging.upsert_tag(t, n) FROM unnest('{s1,s2}'::text[]) t, unnest('{ambiguous,male}'::text[]) n;
           SELECT tagging.add_synonym('s1', 'm/?', 'ambiguous'); SELECT tagging.add_synonym('s1', 'm', 'male');
           SELECT tagging.add_synonym('s2', 'm', 'male'); SELECT tagging.add_synonym('s2', 'm/?', 'ambiguous')$$);
SELECT is(leads(t, 'M/?', 'm'), 'ambiguous, male', 'either order works') FROM unnest('{s1,s2}'::text[]) t;

-- split_tag parts two spellings, whichever came first
CREATE TABLE pairs AS
SELECT plain || ' ' || n AS tenant, plain, other, CASE n WHEN 1 THEN ARRAY[plain, other] ELSE ARRAY[other, plain] END AS typed
FROM (VALUES ('cattail', 'cat_tail'), ('working', 'working!!'), ('7', '7"'), ('int', 'int[]'), ('mf', 'm/f'),
             ('k-on', 'K-On!'), ('ねこ', 'ね こ')) p (plain, other), generate_series(1, 2) n;
DO $$ DECLARE p pairs; BEGIN FOR p IN TABLE pairs LOOP CALL give(p.tenant, VARIADIC p.typed); END LOOP; END $$;
SELECT is(tagging.split_tag(tenant, other, 'parted'), 1::bigint, tenant || ': one item changes') FROM pairs;
SELECT is(carried(tenant), format('1 %s, 2 %s', VARIADIC typed), tenant || ': each has what was typed') FROM pairs;
SELECT is(leads(tenant, plain, other, 'parted'), concat_ws(', ', plain, other, other), tenant || ': names') FROM pairs;
SELECT is(tagging.split_tag(tenant, other, 'parted'), 0::bigint, tenant || ': once') FROM pairs;

CALL give('a', 'cattail', 'CAT_TAIL', 'cat tail', 'catt ail');
CALL run($$SELECT tagging.add_tags('a', '5', '{first,cat_tail,last}', actor => 'ann');
           SELECT tagging.add_tags('a', '5', '{cattail}', actor => 'bob');
           SELECT tagging.add_tags('a', n, '{cat_tail}', source => 'ml_model', confidences => '{0.5}')
           FROM unnest('{6,7}'::text[]) n;
           SELECT tagging.confirm_suggestions('a', '7', '{cattail}');
           CREATE TABLE before AS SELECT item, source, state, added_by, added_at FROM tagging.taggings WHERE tenant = 'a';
           CREATE TABLE position AS SELECT max(seq) AS seq FROM tagging.read_events(max_rows => NULL)$$);
SELECT is(tagging.split_tag('a', 'cat_tail', actor => 'cy'), 5::bigint, 'a split needs no slug');
SELECT is(carried('a'), '1 cattail, 2 cat_tail, 3 cat_tail, 4 cattail, 5 first, 5 cat_tail, 5 last, 5 cattail, '
                        '6 cat_tail, 7 cat_tail, 7 cat_tail', 'taggings go where their spellings lead now');
SELECT results_eq($$SELECT item, source, state, added_by, added_at FROM tagging.taggings WHERE tenant = 'a'$$,
                  'TABLE before', 'with their order, givers, states and dates');
SELECT gives($$SELECT kind, item, tag, actor FROM tagging.read_events(after => (TABLE position))
               WHERE coalesce(item, '5') = '5'$$,
             'tag_created NULL cat-tail-alt cy, tag_removed 5 cattail cy, tag_added 5 cat-tail-alt ann', 'events');
SELECT is(tagging.split_tag('a', 'cat tail'), 1::bigint, 'a moved tagging still remembers its spelling');

CALL give('late', 'cattail', 'cat_tail', 'cat_tail');
CALL run($$SELECT tagging.upsert_tag('late', 'cat_tail', slug => 'tail'); SELECT tagging.add_tags('late', '3', '{tail}')$$);
SELECT is(tagging.split_tag('late', 'cat_tail'), 2::bigint, 'a split completes an earlier upsert_tag');
SELECT is(carried('late'), '1 cattail, 2 cat_tail, 3 cat_tail', 'and gives no item the tag twice');

CALL run($$SELECT tagging.upsert_tag('syn', 'javascript'); SELECT tagging.add_synonym('syn', 'java', 'javascript')$$);
CALL give('syn', 'javascript', 'Java', 'ja va');
SELECT is(tagging.split_tag('syn', 'Java'), 2::bigint, 'a wrong synonym can be split');
SELECT gives($$SELECT tag, items FROM tagging.list_tags('syn')$$, 'java 2, javascript 1', 'and keeps its identity');

CALL give('m', 'cattail', 'cat_tail', 'reed', 'Bul Rush');
CALL run($$SELECT tagging.merge_tags('m', 'cattail', 'reed')$$);
SELECT is(tagging.split_tag('m', 'cat_tail'), 1::bigint, 'a merged tag''s spelling can be split');
SELECT refuses($$SELECT tagging.split_tag('m', 'cattail')$$, '42710', 'undo_merge');
SELECT refuses($$SELECT tagging.split_tag('m', 'bul-rush')$$, '42710', 'Split "Bul Rush" instead');
SELECT refuses($$SELECT tagging.split_tag('m', 'Bul Rush', 'bulrush')$$, '42710', 'more than hyphens');
SELECT refuses($$SELECT tagging.split_tag('m', 'bul_rush', 'bul-rush')$$, '42710', 'more than hyphens');
SELECT refuses($$SELECT tagging.split_tag('m', 'bul_rush', 'reed')$$, '42710', 'taken');
SELECT refuses($$SELECT tagging.split_tag('m', 'nosuch')$$, '42704', 'nosuch');
SELECT refuses($$SELECT tagging.split_tag('m', NULL)$$, '22004', 'spelling');

CALL give('h', 'spam', 's_pam');
CALL run($$SELECT tagging.hide_tag('h', 'spam'); SELECT tagging.split_tag('h', 's_pam')$$);
SELECT gives($$SELECT name, state FROM tagging.taggings WHERE tenant = 'h'$$, 'spam hidden, s_pam hidden',
             'what was hidden stays hidden');

CALL give('long', repeat('é', 50), repeat('é', 50) || '!');
SELECT is(tagging.split_tag('long', repeat('é', 50) || '!'), 1::bigint, 'a chosen slug fits the tenant''s limit');

\ir end.psql
