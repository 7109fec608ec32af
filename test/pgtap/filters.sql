\ir begin.psql

CALL run($$
    SELECT tagging.define_field('t', field, type::regtype)
    FROM (VALUES ('score', 'bigint'), ('status', 'text'), ('words', 'tsvector')) AS given (field, type);
    SELECT tagging.add_tags('t', 'post:' || n, ARRAY['sql', 'size:' || n % 2], restricted => n = 4),
           tagging.set_fields('t', 'post:' || n, jsonb_build_object('score', n, 'status', 'open', 'words', 'slow'))
    FROM generate_series(1, 4) n$$);

CREATE FUNCTION counting(filter text, tenant text = 't') RETURNS text
RETURN format($$SELECT tagging.count_items(%L, '*', filter => %L)$$, tenant, filter);

SELECT gives(counting(filter), items, filter)
FROM (VALUES ('{}', '3'), ('null', '3'), ('{"$and": []}', '3'), ('{"$or": []}', '0'), ('{"$not": {}}', '0'),
             ('{"score": []}', '0'), ('{"score": [null, 2, 2.0]}', '1'), ('{"created_at": null}', '0'),
             ('{"score": {">": 9223372036854775807}}', '0'), ('{"score": {">": 2, "<": 2}}', '0'),
             ('{"score": {">=": -9223372036854775808}}', '3'), ('{"status": {">": "z", "<": "a"}}', '0'),
             ('{"words": {"@@": " "}}', '0'), (format('{"status": "%s"}', repeat('x', 9000)), '0'))
    AS example (filter, items);

SELECT refuses(counting(filter), '22023', pattern)
FROM (VALUES ('[]', 'object, not an array'), ('{"Score": 1}', '"Score" does not exist.*score, status'),
             ('{"$nor": []}', 'operator "\$nor"'), ('{"$or": {}}', '"\$or" takes an array'),
             ('{"$and": [1]}', 'not a number'), ('{"score": {"=": 1}}', 'operator "=" for field "score"'),
             ('{"score": {}}', 'field "score"'), ('{"score": "1"}', 'field "score".*"1"'),
             ('{"score": {">": null}}', 'field "score"'), ('{"score": [[1]]}', 'field "score"'),
             ('{"status": {"@@": "a"}}', '"@@" for field "status"'), ('{"words": "slow"}', 'field "words".*@@'),
             ('{"words": {"@@": "slow index"}}', 'field "words".*websearch_to_tsquery'),
             ('{"words": {"@@": 1}}', 'field "words"')) AS example (filter, pattern);
SELECT refuses(counting('{"score": 1}', 'nosuch'), '22023', 'field "score"', 'a missing tenant has no such field');

SELECT refuses(counting(filter), '54000', pattern, 'too many ' || pattern)
FROM (VALUES (repeat('{"$not": ', 32) || '{}' || repeat('}', 32), 'levels'),
             ('{"$or": [' || repeat('{"score": 1}, ', 1000) || '{}]}', 'conditions'),
             (format('{"words": {"@@": "%s a"}}', repeat('a | ', 500)), 'conditions'),
             ('{"score": [' || repeat('1, ', 100000) || '1]}', 'values')) AS example (filter, pattern);

SELECT gives($$SELECT item FROM tagging.search('t', '*', E' score \t DESC ')$$, 'post:3, post:2, post:1', 'a loose sort');
SELECT refuses(format($$SELECT tagging.search('t', '*', %L)$$, sort), '22023', pattern)
FROM (VALUES ('score', 'score desc'), ('score down', 'direction "down"'), ('rank desc', 'field "rank"'),
             ('words asc', 'sort by field "words"')) AS example (sort, pattern);
SELECT refuses(format($$SELECT tagging.search('t', '*', %L, after => %L)$$, sort, cursor), '22023', 'another sort', sort)
FROM tagging.search('t', '*', 'score desc', 1), unnest('{score asc, status desc, newest}'::text[]) sort;

SELECT gives(format($$SELECT tagging.count_items('t', '*', among => %L)$$, keys), items, 'among ' || keys)
FROM (VALUES ('{}', '0'), ('{post:1,post:1,post:4,NULL,nosuch}', '1')) AS example (keys, items);

SELECT is(tagging.browse('t', 'sql & size:1', max_rows => 1, permit => 'tagging.permit_all', filter => '{"score": 3}',
                         facet_by => '{size:, score, NULL, "", score}'),
          '{"items": [{"item": "post:3", "item_id": "3",
                       "tags": [{"tag": "sql", "name": "sql"}, {"tag": "size:1", "name": "size:1"}]}],
            "total": 1, "next": null, "facets": [],
            "groups": {"size:": [{"tag": "size:1", "name": "size:1", "items": 1}],
                       "score": [{"value": 1, "items": 1}, {"value": 3, "items": 1}]}}', 'a whole page');
SELECT is(tagging.browse('nosuch', 'sql', facet_by => '{size:}'),
          '{"items": [], "total": 0, "next": null, "facets": [], "groups": {"size:": []}}', 'a missing tenant');
SELECT refuses(format($$SELECT tagging.browse('t', '*', facet_by => ARRAY[%L])$$, entry), '22023', pattern)
FROM (VALUES ('size', 'field "size".*separator'), ('words', 'count by field "words"')) AS example (entry, pattern);
SELECT refuses($$SELECT tagging.browse('t', '*', max_facets => -1)$$, '22023', 'max_facets');

\ir end.psql
