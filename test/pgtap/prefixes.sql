-- A prefix that ends in a separator matches whole words, and a minus before a word is NOT.
\ir begin.psql

CALL run($$SELECT tagging.add_tags('t', 'i1', '{P-low,python,kind/bug,kindle,kind}');
           SELECT tagging.add_tags('t', 'i2', '{art/oil,cat}'); SELECT tagging.add_tags('t', 'i3', '{artist,cat,dog}');
           SELECT tagging.add_tags('t', 'i4', '{art,-1}')$$);

CALL run($$SELECT tagging.set_tags('t', 'i1', '{P-high}', prefix => 'P-')$$);
CALL run($$SELECT tagging.set_tags('t', 'i1', '{}', prefix => 'kind/')$$);
SELECT is(tags_on('t', 'i1'), 'python, kindle, kind, p-high', 'set_tags replaces whole words only');
CALL run($$SELECT tagging.add_tags('d', 'i1', '{Env.prod,envoy,env,envoy.io,v1.2,v10}');
           SELECT tagging.set_tags('d', 'i1', '{env.test}', prefix => 'env.');
           SELECT tagging.set_tags('d', 'i1', '{}', prefix => 'v1.')$$);
SELECT is(tags_on('d', 'i1'), 'envoy, env, envoyio, v10, envtest', 'and heeds a dot that slugs lose');
CALL run($$SELECT tagging.add_tags('d', 'i2', '{envoy,python-3.x}'); SELECT tagging.add_tags('d', 'i3', '{env_ci,python-30}')$$);
SELECT gives($$SELECT item FROM tagging.search('d', 'env.*')$$, 'i3, i1', 'as a query does');
SELECT gives($$SELECT item FROM tagging.search('d', 'python 3.*')$$, 'i2', 'also after a digit');
SELECT gives($$SELECT tag FROM tagging.facets('d', '*', prefix => 'env.')$$, 'env-ci, envtest', 'and facets');
SELECT gives($$SELECT item FROM tagging.search('t', 'art/*')$$, 'i2', 'search');
SELECT gives($$SELECT item FROM tagging.search('t', 'art* & !art/*')$$, 'i4, i3', 'beside the plain prefix');
SELECT gives($$SELECT tag FROM tagging.facets('t', '*', prefix => 'Art_')$$, 'art-oil', 'facets');
SELECT gives($$SELECT tag FROM tagging.suggest('t', 'art/')$$, 'art, art-oil', 'suggest');
SELECT gives($$SELECT tag FROM tagging.suggest('t', 'art ')$$, 'art, artist, art-oil', 'where a space ends nothing yet');

SELECT gives($$SELECT item FROM tagging.search('t', '-dog')$$, 'i4, i2, i1', 'a leading minus');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat, -dog')$$, 'i2', 'after a comma');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat -dog')$$, 'i2', 'after a word');
SELECT gives($$SELECT item FROM tagging.search('t', '#cat -#dog')$$, 'i2', 'before a hashtag');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat －dog')$$, 'i2', 'in full width');
SELECT is('-.net -@bob'::tagging.tagquery::text, '!.net & !@bob', 'before other signs');
SELECT gives($$SELECT item FROM tagging.search('t', '-1')$$, 'i4', 'not before a number');
SELECT gives($$SELECT item FROM tagging.search('t', tagging.query('{-dog}'))$$, 'i3', 'nor in a name');

CALL run($$SELECT tagging.add_tags('b', 'i1', '{ad-words,adobe,adfree,ab}')$$);
SELECT gives($$SELECT tag FROM tagging.block_tags('b', '{ad-,a-b-c-,ado-}', prefixes => true)$$, 'ad-words', 'blocking');
SELECT gives($$SELECT outcome FROM tagging.add_tags('b', 'i2', '{adobe,admin,ad}')$$, 'added, added, added', 'others pass');
SELECT refuses($$SELECT tagging.add_tags('b', 'i2', '{AD_on}')$$, '23514', 'blocked');
SELECT refuses($$SELECT tagging.add_tags('b', 'i2', '{ad free}')$$, '23514', 'blocked');
SELECT refuses($$SELECT tagging.add_tags('b', 'i2', '{adwords}')$$, '23514', 'blocked');
SELECT gives($$SELECT tag FROM tagging.block_tags('b', '{ad}', prefixes => true)$$, 'ad, adfree, admin, adobe',
             'the plain prefix is another entry');
SELECT refuses($$SELECT tagging.add_tags('b', 'i3', '{adore}')$$, '23514', 'blocked');
CALL run($$SELECT tagging.unblock_tags('b', '{AD/}', prefixes => true)$$);
SELECT refuses($$SELECT tagging.add_tags('b', 'i3', '{adore}')$$, '23514', 'blocked');
CALL run($$SELECT tagging.block_tags('b', '{"ad "}', prefixes => true); SELECT tagging.unblock_tags('b', '{ad}', true)$$);
SELECT gives($$SELECT outcome FROM tagging.add_tags('b', 'i3', '{adore}')$$, 'added', 'and each is unblocked by itself');
SELECT refuses($$SELECT tagging.add_tags('b', 'i3', '{ad-on}')$$, '23514', 'blocked');

CALL run($$SELECT tagging.block_tags('e', '{ad,ad-}', true)$$);
CALL run($$SELECT tagging.add_tags('f', 'i1', '{ad.net,adobe}')$$);
SELECT gives($$SELECT tag FROM tagging.block_tags('f', '{ad.,v1.}', prefixes => true)$$, 'adnet', 'blocking heeds a dot');
CALL run($$SELECT tagging.block_tags('e', '{ad.}', true); SELECT tagging.unblock_tags('e', '{ad,ad-}', true)$$);
SELECT refuses(format('SELECT tagging.add_tags(%L, %L, %L)', tenant, 'i2', ARRAY[name]), '23514', 'blocked')
FROM (VALUES ('f', 'AD.org'), ('f', 'adnet'), ('f', 'v1.2'), ('f', 'v1.x'), ('e', 'ad.org')) AS blocked (tenant, name);
SELECT gives($$SELECT outcome FROM tagging.add_tags('e', 'i2', '{admin,ad}')$$, 'added, added', 'which is a third entry');

CALL run($$SELECT tagging.add_tags('g', 'i1', '{A+,A-}'); SELECT tagging.add_tags('g', 'i2', '{A,java-}')$$);
SELECT is(tags_on('g', 'i1') || ', ' || tags_on('g', 'i2'), 'a+, a-, a, java', 'a short name keeps its final minus');
SELECT gives($$SELECT item FROM tagging.search('g', 'A- -A')$$, 'i1', 'in a query too');

\ir end.psql
