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
SELECT gives($$SELECT item FROM tagging.search('t', 'art/*')$$, 'i2', 'search');
SELECT gives($$SELECT item FROM tagging.search('t', 'art* & !art/*')$$, 'i4, i3', 'beside the plain prefix');
SELECT gives($$SELECT tag FROM tagging.facets('t', '*', prefix => 'Art_')$$, 'art-oil', 'facets');
SELECT gives($$SELECT tag FROM tagging.suggest('t', 'art/')$$, 'art, art-oil', 'suggest');
SELECT gives($$SELECT tag FROM tagging.suggest('t', 'art ')$$, 'art, art-oil, artist', 'where a space ends nothing yet');

SELECT gives($$SELECT item FROM tagging.search('t', '-dog')$$, 'i4, i2, i1', 'a leading minus');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat, -dog')$$, 'i2', 'after a comma');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat -dog')$$, 'i2', 'after a word');
SELECT gives($$SELECT item FROM tagging.search('t', '#cat -#dog')$$, 'i2', 'before a hashtag');
SELECT gives($$SELECT item FROM tagging.search('t', 'cat －dog')$$, 'i2', 'in full width');
SELECT is('-.net -@bob'::tagging.tagquery::text, '!.net & !@bob', 'before other signs');
SELECT gives($$SELECT item FROM tagging.search('t', '-1')$$, 'i4', 'not before a number');
SELECT gives($$SELECT item FROM tagging.search('t', tagging.query('{-dog}'))$$, 'i3', 'nor in a name');

CALL run($$SELECT tagging.add_tags('b', 'i1', '{ad-words,adobe,adfree,ab}')$$);
SELECT refuses($$SELECT tagging.block_tags('b', '{ad.}', prefixes => true)$$, '22023', 'every tag that starts with "ad"');
SELECT gives($$SELECT count(*) FROM tagging.block_tags('b', '{v1.}', prefixes => true)$$, '0', 'a dot that counts is taken');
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

\ir end.psql
