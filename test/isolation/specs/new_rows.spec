# Two writers create the same tag or the same item. One of each results.

setup { SELECT FROM tagging.add_tags('t', 'post:0', ARRAY['old']); }
teardown { DROP EXTENSION tagging; CREATE EXTENSION tagging; }

session first
setup { BEGIN; }
step first_creates { SELECT name, outcome FROM tagging.add_tags('t', 'post:1', ARRAY['Node.js', 'old']); }
step first_commits { COMMIT; }
step first_aborts { ROLLBACK; }

session second
step second_takes_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT tagging.count_items('t', '*'); }
step same_tag { SELECT name, outcome FROM tagging.add_tags('t', 'post:2', ARRAY['NODE JS']); }
step same_item { SELECT name, outcome FROM tagging.add_tags('t', 'post:1', ARRAY['old']); }
step neither { SELECT name, outcome FROM tagging.add_tags('t', 'post:2', ARRAY['old', 'other']); }
step second_ends { COMMIT; }
step result {
    SELECT name, items,
           (SELECT count(*) FROM tagging.verify()) AS problems
    FROM tagging.facets('t', '*') ORDER BY tag;
}

permutation first_creates same_tag first_commits result
permutation first_creates same_tag first_aborts result
permutation first_creates same_item first_commits result
permutation first_creates same_item first_aborts result
permutation first_creates neither first_commits result
permutation second_takes_snapshot first_creates first_commits same_tag second_ends result
permutation second_takes_snapshot first_creates first_commits same_item second_ends result
