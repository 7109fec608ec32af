-- Autocomplete, as people type.
\ir begin.psql

-- Each case has a tenant of its own.
CREATE PROCEDURE uses(tenant text, items int, VARIADIC names text[]) LANGUAGE sql AS $$
    SELECT tagging.add_tags(tenant, n::text, names) FROM generate_series(1, items) n
$$;
CREATE FUNCTION offers(tenant text, typed text, max_rows int = 10, sort text = 'popular') RETURNS text
RETURN (SELECT coalesce(string_agg(matched, ', '), '') FROM tagging.suggest(tenant, typed, sort, max_rows));

CALL uses('exact', 1, 'R', 'go', 'résumé', 'resumes', '.net', 'c++');
CALL uses('exact', 3, VARIADIC numbered('ruby', 10) || '{golang, resume, net, c#}');
CALL run($$SELECT tagging.add_synonym('exact', 'rub', 'go')$$);
SELECT is(offers('exact', 'r', 2), 'R, resume', 'an exact name comes first');
SELECT is(offers('exact', 'rub', 2), 'rub, ruby1', 'and so does an exact synonym');
SELECT is(offers('exact', 'go', 2, 'recent'), 'go, golang', 'in either sort');
SELECT is(offers('exact', 'RÉSUMÉ'), 'résumé, resume, resumes', 'the very name comes before one with other accents');
SELECT is(offers('exact', 'resume', 1) || offers('exact', '.net', 1) || offers('exact', 'c++', 1), 'resume.netc++', 'always');
SELECT is(offers('exact', 'net'), 'net, .net', 'a word starts after a dot that is kept');

CALL uses('later', 1, VARIADIC numbered('miku', 10) || numbered('json', 10));
CALL uses('later', 9, 'hatsune_miku', 'node.js');
SELECT is(offers('later', typed, 2), 'hatsune_miku, miku1', 'first and later words rank together: ' || typed)
FROM unnest('{mik,miku}'::text[]) typed;
SELECT is(offers('later', 'mi', 2), 'miku1, miku10', 'but under three characters first words lead');
SELECT matches(offers('later', 'mi', 11), 'miku9, hatsune_miku$', 'and later ones follow');
SELECT is(offers('later', 'js', 2), 'node.js, json1', 'unless the later word is whole');
SELECT is(offers('later', 'mikku', 1), 'hatsune_miku', 'a later word may have a typo');

CALL uses('word', 2, VARIADIC numbered('android', 10));
CALL uses('word', 1, 'drag-and-drop', 'a-star');
SELECT matches(offers('word', 'and'), '^(android\d+, ){4}drag-and-drop, android', 'the most used tag with a word is fifth');
SELECT matches(offers('word', 'a', 5), '^(android\d+, ){4}a-star$', 'however short the word');
CALL run($$SELECT tagging.add_synonym('word', 'tablets and phones', 'android1')$$);
SELECT matches(offers('word', 'and', 5), 'drag-and-drop$', 'and though a more used tag has it in a synonym');

CALL uses('order', 2, 'long_blue_hair', 'blue_eyes', 'hair');
CALL uses('order', 1, 'hair_blueprint');
SELECT is(offers('order', 'hair blue'), 'hair_blueprint, long_blue_hair', 'words match in any order, after those in order');
SELECT is(offers('order', typed), 'long_blue_hair', 'each by its start: ' || typed)
FROM unnest('{lo bl, h l b, bluehair long, HAIR_lo}'::text[]) typed;
SELECT is(offers('order', typed), '', 'and each by a word of its own: ' || typed)
FROM unnest('{hair air lo, eyes eyes, long eyes}'::text[]) typed;

CREATE TABLE found (name text, typed text[]);
INSERT INTO found VALUES
    ('DeepLearning', '{learn, deepl, DeepL, learning deep}'), ('XMLParser', '{par}'), ('utf8Decoder', '{dec}'),
    ('МашинноеОбучение', '{обу}'), ('ＦｕｌｌＷｉｄｔｈ', '{wid}'),
    ('Linuxコマンド', '{コマンド, こま}'), ('東京2020', '{20}'), ('日本cup', '{cup}'), ('webдизайн', '{диз}'),
    ('Places|Oslo', '{osl, places|o, oslo places}'), ('a+b=sum', '{sum}'), ('l''amour', '{am}'), ('what?now', '{now}'),
    ('asp.mvc', '{mv, aspm}'), ('wait…more', '{mo}'), ('lucky★star', '{st, ★}'), ('राम।सीता', '{सी}'),
    ('機械学習', '{学習, 械, 習 機}'), ('子猫', '{猫}'), ('การเรียนรู้ของเครื่อง', '{เครื่อง, ของ}'), ('ភាសាខ្មែរ', '{ខ្មែរ}'),
    ('ラーメン', '{らーめ, ﾗｰﾒ, めん}'), ('ありがとう', '{アリガ, ありか}'),
    ('사랑', '{ㅅ, 사, 살, 사라, 사랑}'), ('과일', '{ㄱ, 고, 과, 광, 과이}'), ('닭고기', '{달, 닭, 닭ㄱ, 닭곡}'), ('일기', '{읽}'),
    ('Łódź', '{lodz}'), ('^_^', '{^, ^_^}'),
    (repeat('長い名前', 60) || '終点', ARRAY['終点', repeat('名前長い', 20), '終点 長い']);
-- Beside a tag that plainly starts with the text, none is offered for being a typo away.
CREATE FUNCTION finds(typed text, name text) RETURNS boolean LANGUAGE sql AS $$
    SELECT tagging.configure(md5(typed || name), max_tag_length => 255);
    SELECT tagging.add_tags(md5(typed || name), 'item', ARRAY[name, typed || 'zz']);
    SELECT $2 IN (SELECT name FROM tagging.suggest(md5($1 || $2), $1))
$$;
SELECT ok(finds(text, name), format('%s finds %s', left(text, 20), left(name, 20))) FROM found, unnest(typed) text;
CALL run($$SELECT tagging.configure('long', max_tag_length => 255)$$);
CALL uses('long', 2, repeat('ab', 124) || 'cd-end', repeat('ab', 124) || 'cdef');
CALL uses('long', 1, repeat('ab', 124) || 'cd');
SELECT is(replace(offers('long', repeat('ab', 124) || typed), repeat('ab', 124), ''), expected,
          'names differ past what the index holds: ' || typed)
FROM (VALUES ('cd', 'cd, cd-end, cdef'), ('cdef', 'cdef'), ('cdxf', 'cdef'), ('xxxx', '')) cases (typed, expected);
SELECT ok(NOT finds(text, name), format('%s does not find %s', text, name))
FROM (VALUES ('earn', 'DeepLearning'), ('ml', 'XMLParser'), ('учение', 'обучение'), ('랑', '사랑'), ('दन', 'दिन'),
             ('終点 短い', repeat('長い名前', 60) || '終点')) other (text, name);

CREATE TABLE forms (one text, other text);
INSERT INTO forms VALUES ('كتـــاب', 'كتاب'), ('ایران', 'ايران'), ('کودک', 'كودك'), ('سال۱۴', 'سال١٤'),
    ('ハリー・ポッター', 'ハリー·ポッター'), ('ねこ', 'ネコ'), ('м''ята', 'мʹята'), ('пір’я', 'пір′я'), ('сімʼя', 'сімʻя');
SELECT ok(finds(one, other) AND finds(other, one), one || ' and its other form find each other') FROM forms;
SELECT ok(finds('м' || typed || 'ят', 'м' || stored || 'ята'), format('%s finds %s', typed, stored))
FROM unnest('{'',’,ʼ}'::text[]) typed, unnest('{'',’,ʼ}'::text[]) stored;
CALL run($$SELECT tagging.add_tags('forms', name, ARRAY[name]) FROM forms, unnest(ARRAY[one, other]) name$$);
SELECT set_eq($$SELECT least(from_tag, into_tag), greatest(from_tag, into_tag), reasons
                FROM tagging.merge_candidates('forms')$$,
              $$SELECT least(a, b), greatest(a, b), '{spelling}'::text[]
                FROM (SELECT tagging.normalize_tag(one)::text a, tagging.normalize_tag(other)::text b FROM forms) slugs$$,
              'they stay two tags, which merge_candidates pairs');

\ir end.psql
