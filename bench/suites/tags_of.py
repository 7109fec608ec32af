import random

from clients import array
from contest import Bench, Case
from dataset import IMPORTED
from generator import item_key
from peers import INTARRAY, JUNCTION, TEXT_ARRAY
from queries import TENANT

ITEMS = 50
CHOICES = 20
MORE_THAN_ARE_CACHED = 600

OURS = "SELECT item, tag FROM tagging.tags_of($1, $2, scopes => '{*}')"
PEER_SQL = {
    JUNCTION: """SELECT key, name FROM items JOIN taggings ON item_id = items.id JOIN tags ON tags.id = tag_id
                 WHERE items.tenant = $1 AND key = ANY ($2::text[])""",
    INTARRAY: """SELECT key, (SELECT name FROM tags WHERE id = tag_id)
                 FROM (SELECT key, unnest(tags) AS tag_id FROM posts
                       WHERE tenant = $1 AND key = ANY ($2::text[])) AS used""",
    TEXT_ARRAY: "SELECT key, unnest(tags) FROM posts WHERE tenant = $1 AND key = ANY ($2::text[])",
}


def case(bench: Bench, with_peers: bool = False, choices: int = CHOICES) -> Case:
    chance = random.Random(bench.shape.seed)
    lists = [array(map(item_key, chance.sample(range(1, bench.shape.items + 1), ITEMS))) for _ in range(choices)]
    return Case(f"tags_of: {ITEMS} items", [(OURS, TENANT, keys) for keys in lists],
                {peer: [(sql, TENANT, keys) for keys in lists] for peer, sql in PEER_SQL.items() if with_peers},
                essence=lambda answer: sorted(answer.splitlines()))


def items(bench: Bench) -> None:
    """The tags of a list of items"""
    for timing in bench.race(bench.data, IMPORTED, [case(bench, bench.with_peers)]):
        if timing.others:
            bench.results.at_least(2, "times the best peer", timing.speedup)
            bench.results.figure("times the junction table", timing.others[JUNCTION.name] / timing.ours)


PARTS = [items]
