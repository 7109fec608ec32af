-- Every way to write a test reaches the index.
\pset format unaligned
\pset tuples_only on
SET enable_seqscan = off;
SET plan_cache_mode = force_generic_plan;

CREATE TABLE posts (author name, tags tagging.tagset);
CREATE INDEX ON posts USING gin (tags);
CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (triples = true));

EXPLAIN (COSTS OFF) SELECT * FROM posts WHERE tags @> 'Node.js';
EXPLAIN (COSTS OFF) SELECT * FROM posts WHERE ARRAY['B', 'a'] && tags;
EXPLAIN (COSTS OFF) SELECT * FROM posts WHERE tags @@ tagging.query(ARRAY['R&B'], none_of => ARRAY['pop']);
EXPLAIN (COSTS OFF) SELECT * FROM posts WHERE tags @@ 'a & (b | c) & !d & e* & !f';

PREPARE typed (text, varchar, varchar[], tagging.tag) AS
    SELECT * FROM posts WHERE tags @@ $1 AND tags = $2 AND tags <@ $3 AND tags @> $4;
EXPLAIN (COSTS OFF) EXECUTE typed ('a', 'a', '{a}', 'a');

-- Under row security too.
CREATE ROLE regress_reader;
GRANT SELECT ON posts TO regress_reader;
ALTER TABLE posts ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON posts USING (author = current_user);
SET ROLE regress_reader;
EXPLAIN (COSTS OFF) EXECUTE typed ('a', 'a', '{a}', 'a');
EXPLAIN (COSTS OFF) SELECT * FROM posts WHERE tags && ARRAY['a', 'b'];
RESET ROLE;

DROP TABLE posts;
DROP ROLE regress_reader;
