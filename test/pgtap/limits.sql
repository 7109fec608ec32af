\ir begin.psql

CALL run($$SELECT tagging.add_tags('t', 'post:1', numbered('a', 30))$$);
SELECT refuses($$SELECT tagging.add_tags('t', 'post:1', numbered('b', 30))$$, '54000', '50',
               '30 tags and 30 more are past the default limit');
SELECT is(tags_on('t', 'post:1'), array_to_string(numbered('a', 30), ', '), 'the second call is refused whole');
SELECT lives_ok($$SELECT tagging.add_tags('t', 'post:1', numbered('a', 50) || numbered('A', 50), actor => 'bob')$$,
                'repeats and second applications do not count');
SELECT lives_ok($$SELECT tagging.set_tags('t', 'post:1', numbered('b', 50))$$,
                'nor do the tags that set_tags replaces');

SELECT lives_ok($$SELECT tagging.add_tags('t', 'post:2', ARRAY[repeat('é', 50)])$$, 'length is counted in characters');
SELECT refuses($$SELECT tagging.add_tags('t', 'post:2', ARRAY[repeat('é', 51)])$$, '22001', '50');

CALL run($$SELECT tagging.configure('t', max_tags_per_item => 2000, max_tag_length => 255)$$);
SELECT lives_ok($$SELECT tagging.add_tags('t', 'post:3', numbered('c', 1999) || repeat('語', 255))$$,
                'a tenant can have 2,000 tags on an item, and 255 characters in a tag');
SELECT gives($$SELECT count(*) FROM tagging.tags_of('t', '{post:3}')$$, '2000', 'and reads them back');
SELECT refuses($$SELECT tagging.add_tags('t', 'post:3', '{more}')$$, '54000', '2000');
SELECT refuses($$SELECT tagging.add_tags('t', 'post:2', ARRAY[repeat('x', 256)])$$, '22001', '255');
SELECT refuses($$SELECT tagging.add_tags('u', 'post:1', numbered('a', 51))$$, '54000', '50',
               'another tenant keeps the default');

CALL run($$SELECT tagging.configure('t', max_tags_per_item => 2)$$);
SELECT lives_ok($$SELECT tagging.add_tags('t', 'post:2', ARRAY[repeat('x', 255)])$$,
                'a setting left out stays as it is');
SELECT lives_ok($$SELECT tagging.remove_tags('t', 'post:1', '{b1}')$$, 'an item past a lowered limit can lose tags');
SELECT refuses($$SELECT tagging.add_tags('t', 'post:1', '{b1}')$$, '54000', '2', 'but gains none');

CALL run($$SELECT tagging.add_tags('u', 'post:1', '{a}'); SELECT tagging.configure(NULL, max_tags_per_item => 1)$$);
SELECT refuses(format($$SELECT tagging.add_tags(%L, 'post:9', '{a,b}')$$, tenant), '54000', '1',
               'the defaults hold for tenant ' || tenant)
FROM unnest('{u,new}'::text[]) tenant;
SELECT lives_ok($$SELECT tagging.add_tags('t', 'post:9', '{a,b}')$$, 'but not for one with a setting of its own');

SELECT refuses(format($$SELECT tagging.configure('t', %s => %s)$$, setting, value), '22023', setting)
FROM (VALUES ('max_tags_per_item', 0), ('max_tags_per_item', 2001), ('max_tag_length', -1), ('max_tag_length', 256))
     cases (setting, value);

-- Text that does not compress, as an index entry must hold it whole.
CREATE FUNCTION noise(bytes integer) RETURNS text
RETURN (SELECT left(string_agg(md5(n::text), ''), bytes) FROM generate_series(1, bytes / 32 + 1) n);
CALL run($$SELECT tagging.add_tags(noise(255), noise(1998) || ':1', '{x}', scope => noise(255), actor => noise(255))$$);
SELECT is(item, noise(1998) || ':1', 'the longest tenant, key, scope and actor work in sort ' || sort)
FROM unnest('{newest,key,tagged}'::text[]) sort
LEFT JOIN tagging.search(noise(255), 'x', sort => sort, scopes => ARRAY[noise(255)], item_types => ARRAY[noise(1998)])
ON true;
SELECT lives_ok($$SELECT tagging.add_tags('u', repeat(':', 2000), '{x}')$$, 'a key of colons alone works');

SELECT refuses(statement, state, pattern)
FROM (VALUES ($$SELECT tagging.add_tags(noise(256), 'i', '{x}')$$, '22001', 'tenant'),
             ($$SELECT tagging.add_tags('u', noise(2001), '{x}')$$, '22001', 'item'),
             ($$SELECT tagging.add_tags('u', 'i', '{x}', scope => repeat('é', 128))$$, '22001', 'scope'),
             ($$SELECT tagging.move_item('u', 'post:1', noise(256))$$, '22001', 'scope'),
             ($$SELECT tagging.add_tags('u', 'i', '{x}', actor => noise(256))$$, '22001', 'actor'),
             ($$SELECT tagging.add_tags('u', 'i', ARRAY['x' || repeat('!', 4096)])$$, '22001', '4096'),
             ($$SELECT tagging.tags_of('u', numbered('post:', 10001))$$, '54000', '10000'),
             ($$SELECT tagging.search('u', 'a', scopes => numbered('s', 100001))$$, '54000', '100000'),
             ($$SELECT tagging.search('u', array_to_string(numbered('a', 10001), '|'))$$, '54000', 'terms'),
             ($$SELECT tagging.search('u', repeat('(', 101) || 'a' || repeat(')', 101))$$, '54000', 'nest'))
     cases (statement, state, pattern);

SELECT gives(statement, 'post:1', 'just within a limit: ' || statement)
FROM unnest(ARRAY[$$SELECT item FROM tagging.tags_of('u', numbered('post:', 10000))$$,
                  $$SELECT item FROM tagging.search('u', 'a', scopes => numbered('s', 100000))$$,
                  $$SELECT item FROM tagging.search('u', array_to_string(numbered('a', 9999), '|') || '|a')$$,
                  $$SELECT item FROM tagging.search('u', repeat('(', 100) || 'a' || repeat(')', 100))$$]) statement;

-- The limit counts what the actor sees.
CALL run($$SELECT tagging.configure('spam', max_tags_per_item => 50);
           SELECT tagging.add_tags('spam', 'i', numbered('spam', 50), actor => 'eve');
           SELECT tagging.block_tags('spam', '{spam}', prefixes => true)$$);
SELECT refuses($$SELECT tagging.add_tags('spam', 'i', '{more}', actor => 'eve')$$, '54000', 'too many tags');
SELECT gives($$SELECT outcome FROM tagging.add_tags('spam', 'i', '{a}')$$, 'added', 'hidden tags fill no item');
SELECT gives($$SELECT count(*) FROM tagging.add_tags('spam', 'i', numbered('b', 49), actor => 'ann')$$, '49', 'for others');
SELECT refuses($$SELECT tagging.add_tags('spam', 'i', '{more}', actor => 'ann')$$, '54000', 'too many tags');

\ir end.psql
