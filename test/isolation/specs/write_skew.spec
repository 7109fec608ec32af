# Each transaction claims a tag that it found unused. SERIALIZABLE must fail one, even if a cache gave the answer.

setup {
    SELECT FROM generate_series(1, 2) n, tagging.add_tags('t', 'user:' || n, ARRAY['staff']);
    SELECT FROM tagging.add_tags('t', 'user:3', ARRAY['on call']);
    SELECT FROM tagging.delete_item('t', 'user:3');
}
teardown { DROP EXTENSION tagging; CREATE EXTENSION tagging; }

session first
step first_warms { SELECT tagging.count_items('t', 'on call'); }
step first_looks { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT tagging.count_items('t', 'on call'); }
step first_claims { SELECT outcome FROM tagging.add_tags('t', 'user:1', ARRAY['on call']); }
step first_commits { COMMIT; }

session second
step second_warms { SELECT tagging.count_items('t', 'on call'); }
step second_looks { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT tagging.count_items('t', 'on call'); }
step second_claims { SELECT outcome FROM tagging.add_tags('t', 'user:2', ARRAY['on call']); }
step second_commits { COMMIT; }
step result { SELECT item FROM tagging.search('t', 'on call'); }

permutation first_warms second_warms first_looks second_looks first_claims second_claims
    first_commits second_commits result
