"""similar_items and retag, on the large tenant."""

from itertools import islice

from clients import Call, Failure, Sample, Script, Session
from contest import LONE, Bench
from dataset import durably
from entrants import Entrant, Peer
from generator import COMMON, item_key
from peers import DROP_READ_AIDS, JUNCTION
from queries import TENANT
from results import Cost, Timing
from traffic import Traffic

SIMILAR_LEAD = 50
SIMILAR_CALLS = 200
AGEING_CALLS = 2000
RETAGGED_SHARE = 0.05

OUR_SIMILAR = """SELECT item, round(score::numeric, 6) FROM tagging.similar_items($1, $2, scopes => '{*}')
                 WHERE $3::int > 0"""

# The peers are told the number of items, $3. Their weights are integers too, so that equal sums tie.
WEIGHTS = """
    SELECT item_id AS own, tag_id, (ln(1 + $3::float8 / uses) * 2 ^ 44)::bigint AS weight
    FROM items JOIN taggings ON item_id = items.id JOIN tags ON tags.id = tag_id WHERE (items.tenant, key) = ($1, $2)"""
NAMED = """SELECT (SELECT key FROM items WHERE id = item_id), round((score / 2 ^ 44)::numeric, 6)
           FROM ({}) best ORDER BY score DESC, item_id DESC"""
IN_ONE_STATEMENT = NAMED.format(f"""
    SELECT item_id, sum(weight::float8) AS score FROM ({WEIGHTS}) w JOIN taggings USING (tag_id)
    WHERE item_id <> own GROUP BY item_id ORDER BY score DESC, item_id DESC LIMIT 10""")

# It scores the items of the rarest tags, and takes in a further tag only while those left could still matter.
PRUNING = f"""
    CREATE FUNCTION pruning(text, text, int) RETURNS TABLE (item_id int, score float8) LANGUAGE plpgsql STABLE
    SET plan_cache_mode = force_generic_plan SET enable_hashjoin = off SET enable_mergejoin = off AS $$
    #variable_conflict use_column
    DECLARE
        this_item int;
        tag_ids int[];
        weights float8[];
        best int[];
        scores float8[];
    BEGIN
        SELECT min(own), array_agg(tag_id ORDER BY weight DESC, tag_id), array_agg(weight ORDER BY weight DESC)
        INTO this_item, tag_ids, weights FROM ({WEIGHTS}) w;
        FOR taken IN 1..coalesce(cardinality(tag_ids), 0) LOOP
            SELECT array_agg(item_id), array_agg(score) INTO best, scores
            FROM (SELECT item_id, max(score) AS score
                  FROM (SELECT * FROM unnest(best, scores) earlier (item_id, score) UNION ALL
                        (SELECT item_id, weights[taken] + CASE WHEN taken = cardinality(tag_ids) THEN 0 ELSE (
                             SELECT coalesce(sum(weights[array_position(tag_ids, tag_id)]), 0) FROM taggings
                             WHERE item_id = t.item_id AND tag_id + 0 = ANY (tag_ids[taken + 1:])) END
                         FROM taggings t WHERE tag_id = tag_ids[taken] AND item_id <> this_item
                         ORDER BY 2 DESC, 1 DESC LIMIT 10)) found
                  GROUP BY item_id ORDER BY 2 DESC, 1 DESC LIMIT 10) kept;
            EXIT WHEN scores[10] > (SELECT sum(weight) FROM unnest(weights[taken + 1:]) weight);
        END LOOP;
        RETURN QUERY SELECT * FROM unnest(best, scores);
    END $$"""
WITH_PRUNING = NAMED.format("SELECT * FROM pruning($1, $2, $3)")

THEIR_RETAG = """
    WITH named AS (SELECT tag_id($1, $2) AS old, tag_id($1, $3) AS new),
    gone AS (DELETE FROM taggings WHERE tag_id = (SELECT old FROM named) RETURNING tag_id, item_id),
    given AS (INSERT INTO taggings SELECT new, item_id, now() FROM gone, named ON CONFLICT DO NOTHING
              RETURNING tag_id, item_id),
    changes AS (SELECT *, -1 AS uses FROM gone UNION ALL SELECT *, 1 FROM given),
    events AS (INSERT INTO outbox (tenant, kind, item, tag_id)
               SELECT $1, CASE uses WHEN 1 THEN 'tag_added' ELSE 'tag_removed' END, key, tag_id
               FROM changes JOIN items ON id = item_id),
    counters AS (UPDATE tags SET uses = tags.uses + c.uses
                 FROM (SELECT tag_id, sum(uses) AS uses FROM changes GROUP BY tag_id) c WHERE id = tag_id)
    SELECT count(*) FROM gone"""
OUR_RETAG = "SELECT tagging.retag($1, $2, add => ARRAY[$3], remove => ARRAY[$2], scopes => '{*}')"


def _timed(session: Session, call: Call, totals: dict[str, Sample], name: str) -> str:
    sample = session.time([call])
    totals.setdefault(name, Sample()).add(sample)
    return sample.answers[0]


def _report(bench: Bench, label: str, totals: dict[str, Sample]) -> dict[str, Cost]:
    costs = {name: Cost.of(total) for name, total in totals.items()}
    return bench.results.timing(Timing(label, len(next(iter(totals.values())).seconds), costs)).costs


def similar_items(bench: Bench) -> None:
    """The ten items most like a random one, of 2,000,000, with an edit before each call"""
    data = bench.lone_tenant()
    entrants, traffic = bench.entrants(data, [JUNCTION], LONE), Traffic(data.shape)
    ours, *peers = entrants
    ways = [(ours.name, ours, OUR_SIMILAR)]
    for peer in peers:
        peer.writer.execute(PRUNING)
        peer.set("SET max_parallel_workers_per_gather = 0")
        ways += [("one statement", peer, IN_ONE_STATEMENT), ("pruning function", peer, WITH_PRUNING)]
    ours.readers[0].time([(OUR_SIMILAR, TENANT, item_key(traffic.item(0)), "1")
                          for _ in range(bench.scaled(AGEING_CALLS))])

    totals: dict[str, Sample] = {}
    new_items: set[str] = set()
    for edit in islice(traffic.edits, bench.scaled(SIMILAR_CALLS, least=20)):
        for entrant in entrants:
            Script([(entrant.writer, entrant.edit_call(edit))]).run([])
        new_items |= {edit.item} if edit.item.startswith("new:") else set()
        arguments = TENANT, item_key(traffic.item(0)), str(data.shape.items + len(new_items))
        answers = {name: _timed(entrant.readers[0], (sql, *arguments), totals, name) for name, entrant, sql in ways}
        if len(set(answers.values())) > 1:
            raise Failure(f"answers differ for {arguments}: {answers}")
    own, *others = _report(bench, "similar_items", totals).items()
    for name, cost in others:
        bench.results.lead(f"over the {name}", [cost.cpu / own[1].cpu], SIMILAR_LEAD)


def _uses(entrant: Entrant, name: str) -> int:
    sql = ("SELECT count(*) FROM taggings WHERE tag_id = tag_id(%s, %s)" if isinstance(entrant, Peer) else
           "SELECT tagging.count_items(%s, %s, scopes => '{*}')")
    return int(entrant.writer.value(sql, TENANT, name))


def retag(bench: Bench) -> None:
    """Durably replacing a tag on about 100,000 of 2,000,000 items, and then putting it back"""
    data = bench.lone_tenant()
    entrants = bench.entrants(data, [JUNCTION], LONE)
    for peer in entrants[1:]:
        peer.writer.execute(f"{DROP_READ_AIDS}; INSERT INTO tags (uses, tenant, name) VALUES (0, '{TENANT}', 'moved')")
    uses = {name: _uses(entrants[0], name) for name in (data.shape.names[rank] for rank in COMMON)}
    tag = min(uses, key=lambda name: abs(uses[name] - RETAGGED_SHARE * data.shape.items))

    totals: dict[str, Sample] = {}
    for old, new in (tag, "moved"), ("moved", tag):
        for entrant in entrants:
            entrant.writer.execute("CHECKPOINT")
            with durably(bench.cluster):
                call = THEIR_RETAG if isinstance(entrant, Peer) else OUR_RETAG, TENANT, old, new
                changed = int(_timed(entrant.writer, call, totals, entrant.name))
            if (changed, _uses(entrant, old), _uses(entrant, new)) != (uses[tag], 0, uses[tag]):
                raise Failure(f"{entrant.name} did not move the {uses[tag]} items of {old} to {new}")
    own, *others = _report(bench, f"retag of {uses[tag]:,} items", totals).values()
    bench.results.lead("in wall time", [cost.wall / own.wall for cost in others], 1)


PARTS = [similar_items, retag]
