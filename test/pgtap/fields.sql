\ir begin.psql

CREATE FUNCTION fields_of(tenant text, item text) RETURNS jsonb LANGUAGE sql AS $$
    SELECT fields FROM tagging.items i WHERE (i.tenant, i.item) = ($1, $2)
$$;

SELECT ok(tagging.define_field('t', name, type::regtype), 'define ' || name)
FROM (VALUES ('score', 'integer'), ('weight', 'float8'), ('due', 'timestamptz'), ('done', 'boolean'),
             ('status', 'varchar'), ('words', 'tsvector')) AS given (name, type);
SELECT ok(NOT tagging.define_field('t', 'score', 'bigint'), 'a second definition changes nothing');
SELECT gives($$SELECT * FROM tagging.list_fields('t')$$,
             'done boolean, due timestamp with time zone, score bigint, status text, weight double precision, '
             'words tsvector', 'the fields, by name');

SELECT refuses($$SELECT tagging.define_field('t', 'score', 'text')$$, '42710', 'already has the type bigint');
SELECT refuses($$SELECT tagging.define_field(NULL, 'score', 'text')$$, '42710', 'tenant "t"');
SELECT refuses($$SELECT tagging.define_field('t', 'place', 'point')$$, '22023', 'type point');
SELECT refuses(format($$SELECT tagging.define_field('t', %L, 'text')$$, name), '22023', 'built in|invalid field name')
FROM unnest(ARRAY['created_at', 'item_type', '', '$or', 'padded ', repeat('x', 64)]) AS name;
SELECT refuses($$SELECT tagging.define_field('t', 'f' || n, 'text') FROM generate_series(1, 27) n$$, '54000', '"f27"');

SET LOCAL TimeZone = 'Asia/Tokyo';
SELECT unnest(ARRAY[is(tagging.set_fields('t', 'one', jsonb_build_object(field, given::jsonb))::text, '', given),
                    is(fields_of('t', 'one') -> field, coalesce(kept, given)::jsonb, field || ' keeps ' || given)])
FROM (VALUES ('score', '9223372036854775807', NULL), ('score', '-9223372036854775808', NULL), ('score', '5.00', '5'),
             ('weight', '0.1', NULL), ('weight', '0.10000000000000001', '0.1'), ('weight', '-5e-324', NULL),
             ('weight', '0', NULL), ('weight', '"NaN"', NULL), ('weight', '"-Infinity"', NULL),
             ('due', '"2024-01-31"', '"2024-01-31T00:00:00+00:00"'),
             ('due', '"2024-01-31 09:00"', '"2024-01-31T09:00:00+00:00"'),
             ('due', '"2024-01-31T09:00:00.123456000-02:30"', '"2024-01-31T11:30:00.123456+00:00"'),
             ('due', '"0044-03-15T00:00:00+00:00 BC"', NULL), ('due', '"infinity"', NULL),
             ('done', 'false', NULL), ('status', '""', NULL), ('status', '"Ünï \"x\""', NULL),
             ('words', '"b:3A,1 ab ''c d'':2"', '"''ab'' ''b'':1,3A ''c d'':2"')) AS value (field, given, kept);

SELECT refuses(format($$SELECT tagging.set_fields('t', 'one', '{"score": 1}' || jsonb_build_object(%L, %L::jsonb))$$,
                      field, given), '22023', format('field "%s"', field))
FROM (VALUES ('score', '"5"'), ('score', '5.5'), ('score', '9223372036854775808'), ('score', '[5]'),
             ('weight', '9007199254740993'), ('weight', '1e400'), ('weight', '"1"'), ('done', '1'), ('status', '1'),
             ('due', '"now"'), ('due', '"01/02/2024"'), ('due', '"01-02-2024"'), ('due', '"2024-02-30"'),
             ('due', '1700000000'), ('due', '"2024-01-31T09:00:00.1234567Z"'), ('words', '"a:0"'), ('words', '"''a"'),
             ('created_at', 'null'), ('created_at', '"infinity"'), ('item_type', '"post"'), ('Score', '1'))
    AS value (field, given);
SELECT refuses($$SELECT tagging.set_fields('t', 'one', jsonb_build_object('status', repeat('x', 2001)))$$,
               '22001', '2001 bytes');
SELECT refuses($$SELECT tagging.set_fields('t', 'one', '[]')$$, '22023', 'object, not an array');

CALL run($$SELECT tagging.set_fields('t', 'one', '{"weight": null, "due": null, "words": null, "status": "open"}');
           SELECT tagging.add_tags('t', 'one', '{java}')$$);
SELECT is(fields_of('t', 'one'), '{"done": false, "score": 5, "status": "open"}', 'null unsets, and the rest stays');

SELECT ok(tagging.define_field(NULL, 'owner', 'text'), 'a field of every tenant');
CALL run($$SELECT tagging.set_fields(tenant, 'one', '{"owner": "ann"}') FROM unnest('{t,u}'::text[]) tenant$$);
SELECT is(fields_of('u', 'one'), '{"owner": "ann"}', 'a new tenant has it');
SELECT refuses($$SELECT tagging.drop_field('u', 'owner')$$, '22023', 'every tenant');
SELECT ok(tagging.drop_field(NULL, 'owner') AND tagging.drop_field('t', 'score'), 'fields are dropped');
SELECT ok(NOT tagging.drop_field('t', 'score'), 'but only once');
CALL run($$SELECT tagging.define_field('t', 'score', 'text')$$);
SELECT is(ARRAY[fields_of('t', 'one'), fields_of('u', 'one')],
          ARRAY['{"done": false, "status": "open"}', '{}']::jsonb[], 'their values are gone for good');

CREATE TABLE staged (tenant text DEFAULT 't', item text, tag text, fields text);
INSERT INTO staged (item, tag, fields) VALUES
    ('two', 'java', '{"status": "open"}'), ('two', 'sql', '{"status": "open"}'), ('two', NULL, '{"done": true}'),
    ('one', NULL, '{"status": null}'), ('three', 'java', ' '), ('four', 'java', '{"done": "yes"}'),
    ('five', 'java', '{oops');
SELECT refuses($$SELECT tagging.import('staged')$$, '22023', 'field "done"');
SELECT gives($$SELECT imported, skipped FROM tagging.import('staged', skip_errors => true)$$, '5 2', 'import');
SELECT gives($$SELECT item, fields::text FROM tagging.items WHERE tenant = 't' ORDER BY item$$,
             'one {"done": false}, three {}, two {"done": true, "status": "open"}', 'imported fields');

CALL run($$SELECT tagging.delete_item('t', 'two')$$);
SELECT is_empty($$SELECT * FROM tagging.verify('t') UNION ALL SELECT * FROM tagging.verify('u')$$, 'the index agrees');

\ir end.psql
