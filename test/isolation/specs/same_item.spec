# Writers of one item take turns, and the second works on what the first left.

setup {
    SELECT FROM tagging.add_tags('t', 'post:1', ARRAY['x'], scope => '');
    SELECT FROM tagging.add_tags('t', 'post:2', ARRAY['y', 'z'], scope => 'a');
}
teardown { DROP EXTENSION tagging; CREATE EXTENSION tagging; }

session first
setup { BEGIN; }
step first_adds { SELECT tag, outcome FROM tagging.add_tags('t', 'post:1', ARRAY['y']); }
step first_deletes { SELECT FROM tagging.delete_item('t', 'post:1'); }
step first_moves { SELECT FROM tagging.move_item('t', 'post:1', 'a'); }
step first_commits { COMMIT; }
step first_aborts { ROLLBACK; }

session second
step second_takes_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT tagging.count_items('t', '*'); }
step second_adds { SELECT tag, outcome FROM tagging.add_tags('t', 'post:1', ARRAY['y', 'z'], scope => ''); }
step second_saves {
    SELECT tag, outcome FROM tagging.set_tags('t', 'post:1', ARRAY['z'], seen => ARRAY['x']) ORDER BY tag;
}
step second_ends { COMMIT; }
step result {
    SELECT scope,
           ARRAY(SELECT tag FROM tagging.tags_of('t', ARRAY[item], scopes => ARRAY['*'])) AS tags,
           (SELECT count(*) FROM tagging.verify()) AS problems
    FROM tagging.search('t', '*', scopes => ARRAY['*']) WHERE item = 'post:1';
}

permutation first_adds second_adds first_commits result
permutation first_adds second_adds first_aborts result
permutation first_adds second_saves first_commits result
permutation first_deletes second_adds first_commits result

# The second writer's scope is judged against the move.
permutation first_moves second_adds first_commits result

# An older snapshot cannot overwrite what it does not see.
permutation second_takes_snapshot first_adds first_commits second_adds second_ends result
