"""Writers that race, with nothing but the extension to put them in order."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest


@pytest.fixture(autouse=True)
def verified(db):
    yield
    assert db.call("verify") == []


def race(connections, work):
    """Runs work(number, connection) on all of them at once, and returns the results."""
    start = threading.Barrier(len(connections))

    def run(number):
        start.wait()
        return work(number, connections[number])

    with ThreadPoolExecutor(len(connections)) as pool:
        return list(pool.map(run, range(len(connections))))


def test_many_connections_create_one_tenant_and_one_tag(database, db):
    connections = [database.connect() for _ in range(25)]
    spellings = ["Node.js", "nodejs", "NODE JS", "node-js", "Node_JS"]
    for tenant in "abcde":
        results = race(connections, lambda number, connection: connection.call(
            "add_tags", tenant, f"post:{number}", [spellings[number % 5]], columns="tag_id, outcome"))
        [(tag_id, items)] = db.call("list_tags", tenant, columns="tag_id, items")
        assert (results, items) == ([[(tag_id, "added")]] * 25, 25)


def test_connections_set_the_same_tags_on_one_new_item(database, db):
    connections = [database.connect() for _ in range(4)]
    for item in range(30):
        results = race(connections, lambda _, connection: connection.call(
            "set_tags", "t", f"post:{item}", ["a", f"b{item}"], columns="outcome"))
        assert sorted(results) == [[("added",)] * 2] + [[("present",)] * 2] * 3
    assert db.call("count_items", "t", "*") == db.call("count_items", "t", "a & b*") == [(30,)]


def test_new_tags_in_any_order_cause_no_deadlock(database, db):
    def add(number, connection):
        shuffler = random.Random(number)
        for batch in range(10):
            names = [f"tag {batch} {letter}" for letter in shuffler.sample("abcde", 5)]
            connection.call("add_tags", "t", f"post:{batch}:{number // 2}", names)

    race([database.connect() for _ in range(20)], add)
    assert db.call("list_tags", "t", columns="items") == [(10,)] * 50


def test_writers_of_the_same_tags_on_other_items_do_not_wait(database, db):
    """One thread leaves every transaction open, so any wait would end in the lock timeout."""
    names = list("abcde")
    db.call("add_tags", "t", "post:first", names, scope="s")
    connections = [database.connect(settings={"lock_timeout": "5s"}) for _ in range(20)]
    for connection in connections:
        connection.execute("BEGIN")
    for batch in range(30):
        for number, connection in enumerate(connections):
            shuffled = random.Random(number).sample(names, 5)
            connection.call("add_tags", "t", f"post:{batch}-{number}", shuffled, scope="s")
    assert db.call("count_items", "t", "a", scopes=["s"]) == [(1,)]
    for connection in reversed(connections):
        connection.execute("COMMIT")
    assert db.call("count_items", "t", "a & b & c & d & e", scopes=["s"]) == [(601,)]


def test_racing_writers_cannot_pass_the_limit(database, db):
    db.call("configure", "t", max_tags_per_item=5)

    def add(number, connection):
        for item in range(20):
            try:
                connection.call("add_tags", "t", f"post:{item}", [f"tag{number}"])
            except psycopg.errors.ProgramLimitExceeded:
                pass

    race([database.connect() for _ in range(8)], add)
    items = [f"post:{item}" for item in range(20)]
    assert Counter(item for item, in db.call("tags_of", "t", items, columns="item")) == dict.fromkeys(items, 5)


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read", "serializable"])
def test_outcomes_on_contended_items_add_up(database, db, isolation):
    """In whatever order writes took effect, a tag is on an item just if it was added once more than removed."""
    items, names = ["post:1", "post:2", "post:3"], list("abcdef")
    allowed = () if isolation == "read committed" else (psycopg.errors.SerializationFailure,)

    def write(number, connection):
        chooser, outcomes = random.Random(number), []
        for _ in range(150):
            item = chooser.choice(items)
            function, argument = chooser.choice([
                *((function, chooser.sample(names, 2)) for function in ("add_tags", "set_tags", "remove_tags")),
                ("move_item", chooser.choice(["a", "b"]))])
            try:
                rows = connection.call(function, "t", item, argument)
            except allowed:
                continue
            if function != "move_item":
                outcomes += [(item, tag, outcome) for _, tag, _, outcome, *_ in rows]
        return outcomes

    for item in items:
        db.call("add_tags", "t", item, [], scope="a")
    connections = [database.connect(settings={"default_transaction_isolation": isolation}) for _ in range(8)]
    outcomes = Counter(outcome for outcomes in race(connections, write) for outcome in outcomes)

    carried = db.call("tags_of", "t", items, scopes=["*"], columns="item, tag")
    assert sum(count for (_, _, outcome), count in outcomes.items() if outcome == "removed") > 30
    for name in names:
        found = db.call("search", "t", name, scopes=["*"], columns="item")
        for item in items:
            balance = outcomes[item, name, "added"] - outcomes[item, name, "removed"]
            assert balance == carried.count((item, name)) == found.count((item,))


def test_an_item_is_deleted_and_written_at_once(database, db):
    def write(number, connection):
        chooser = random.Random(number)
        for _ in range(150):
            item = f"post:{chooser.randrange(3)}"
            if chooser.random() < 0.4:
                connection.call("delete_item", "t", item)
            else:
                connection.call("add_tags", "t", item, ["always", f"tag{number}"])

    race([database.connect() for _ in range(8)], write)
    carrying = db.call("tags_of", "t", ["post:0", "post:1", "post:2"], columns="DISTINCT item")
    for query in "*", "always":
        assert db.call("search", "t", query, sort="key", columns="item") == sorted(carrying)
