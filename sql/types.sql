-- Input, output and messages of tag, tagset and tagquery.
\pset format unaligned

SELECT name::tagging.tag FROM unnest(ARRAY['Node.JS', ' Machine  Learning ', 'C++', 'Python 3.10', 'İzmir', '^_^']) name;
SELECT ' '::tagging.tag;
SELECT tagging.normalize_tag(U&'a\FFFF');
SELECT tagging.normalize_tag(repeat('x', 256));
SELECT tagging.normalize_tag(repeat('x', 5000));

SELECT list::tagging.tagset FROM unnest(ARRAY['Node.js, C++', '{b, "A"}', '', 'new york, null, "']) list;
SELECT '{a,b'::tagging.tagset;
SELECT '{{a},{b}}'::tagging.tagset;
SELECT ARRAY(SELECT n::text FROM generate_series(0, 10000) n)::tagging.tagset;
SELECT '{"a": 1}'::jsonb::tagging.tagset;
SELECT '[["a"]]'::json::tagging.tagset;

SELECT query::tagging.tagquery
FROM unnest(ARRAY['Java AND (Spring OR Hibernate), NOT legacy', 'Machine Learning | "R&B" | Priority:*', '*']) query;
SELECT ''::tagging.tagquery;
SELECT 'a & '::tagging.tagquery;
SELECT 'a && b'::tagging.tagquery;
SELECT 'Yahoo!'::tagging.tagquery;
SELECT '(a | b'::tagging.tagquery;
SELECT 'a | b)'::tagging.tagquery;
SELECT 'a | "b'::tagging.tagquery;
SELECT 'a | " "'::tagging.tagquery;
SELECT (repeat('!', 101) || 'a')::tagging.tagquery;
SELECT (repeat('a,', 10000) || 'a')::tagging.tagquery;

SELECT tagging.query(ARRAY['Json.NET', 'r&b'], ARRAY['a*', 'AND'], ARRAY['(^_^)', NULL]);
