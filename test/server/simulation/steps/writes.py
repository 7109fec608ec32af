"""Writes to one item."""

import psycopg
import pytest

from simulation.session import write
from simulation.tenant import ACTORS, SCOPES, WHOLE_WORDS


class Item:
    """A random item, locked, as the oracle has it before a write."""

    def __init__(self, session, tenant):
        self.session, self.tenant, self.key = session, tenant.name, tenant.item(session.random)
        session.lock_item(tenant, self.key)
        [(self.began, self.scope, self.restricted)] = session.db.rows(
            "SELECT oracle.microseconds(clock_timestamp()), scope, restricted"
            " FROM (SELECT) one LEFT JOIN oracle.items ON (tenant, item) = (%s, %s)", [self.tenant, self.key])
        self.exists = self.restricted is not None

    def placement(self):
        """Arguments that place a new item anywhere, and that an existing one agrees with."""
        random = self.session.random
        if not self.exists:
            return {"scope": random.choice(["", "", *SCOPES]), "restricted": random.choice([None] * 5 + [False, True])}
        return {"scope": random.choice([None, self.scope or ""]), "restricted": random.choice([None, self.restricted])}

    def call(self, function, *positional, **named):
        return self.session.call(function, self.tenant, self.key, *positional, **named)

    def mirror(self, function, *arguments):
        self.session.db.execute(f"SELECT oracle.{function}(%s, %s{', %s' * len(arguments)})",
                                [self.tenant, self.key, *arguments])

    def register(self, scope=None, restricted=None):
        if not self.exists:
            self.mirror("register", scope, restricted, self.began)

    def slugs(self):
        return self.session.db.column(
            "SELECT DISTINCT slug FROM oracle.applications a JOIN oracle.tags t ON t.id = tag_id"
            " WHERE (a.tenant, item) = (%s, %s) ORDER BY slug", [self.tenant, self.key])

    def update(self, column, value):
        self.session.db.execute(f"UPDATE oracle.items SET {column} = %s WHERE (tenant, item) = (%s, %s)",
                                [value, self.tenant, self.key])


def origin(random):
    return {"source": random.choice(["user", "user", "user", "admin"]), "actor": random.choice(ACTORS)}


def assert_outcomes(rows, before, after):
    assert sorted(tag for tag, outcome in rows if outcome == "added") == sorted(set(after) - set(before))
    assert {tag for tag, outcome in rows if outcome == "removed"} >= set(before) - set(after)
    assert {tag for tag, outcome in rows if outcome == "present"} <= set(before) & set(after)


@write(40)
def add_tags(session, tenant):
    item, names, by = Item(session, tenant), tenant.tags(session.random), origin(session.random)
    before, placement = item.slugs(), item.placement()
    rows = item.call("add_tags", names, columns="tag, outcome", **placement, **by)
    item.register(**placement)
    item.mirror("add_tags", names, by["source"], by["actor"])
    assert_outcomes(rows, before, item.slugs())


@write(15)
def set_tags(session, tenant):
    random = session.random
    item, by = Item(session, tenant), origin(random)
    before, placement = item.slugs(), item.placement()
    names = [slug for slug in before if session.chance(0.5)] + tenant.tags(random)
    seen = [slug for slug in before if session.chance(0.7)] if session.chance(0.3) else None
    prefix = random.choice(["skill:", *WHOLE_WORDS]) if session.chance(0.25) else None
    if prefix == "skill:":
        names = random.sample(["skill:go", "Skill:Rust"], random.randint(0, 2))
    rows = item.call("set_tags", names, columns="tag, outcome", seen=seen, prefix=prefix, **placement, **by)
    item.register(**placement)
    item.mirror("set_tags", names, by["source"], by["actor"], seen, prefix)
    assert_outcomes(rows, before, item.slugs())


@write(15)
def remove_tags(session, tenant):
    item = Item(session, tenant)
    if not item.exists:
        return
    before = item.slugs()
    names = [slug for slug in before if session.chance(0.5)] + tenant.tags(session.random)
    actor = session.random.choice(ACTORS)
    only_own = actor is not None and session.chance(0.4)
    rows = item.call("remove_tags", names, columns="tag, outcome", actor=actor, only_own=only_own)
    item.mirror("remove_tags", names, actor, only_own)
    assert_outcomes(rows, before, item.slugs())


@write(6)
def move_item(session, tenant):
    item, scope = Item(session, tenant), session.random.choice(["", *SCOPES])
    if item.exists:
        item.call("move_item", scope)
        item.update("scope", scope or None)


@write(4)
def restrict_item(session, tenant):
    item, restricted = Item(session, tenant), session.chance(0.5)
    if item.exists:
        item.call("restrict_item", restricted)
        item.update("restricted", restricted)


@write(6)
def delete_item(session, tenant):
    item = Item(session, tenant)
    item.call("delete_item")
    for table in "items", "applications":
        session.db.execute(f"DELETE FROM oracle.{table} WHERE (tenant, item) = (%s, %s)", [item.tenant, item.key])


@write(2)
def contradict_placement(session, tenant):
    item = Item(session, tenant)
    if item.exists:
        wrong = session.random.choice([{"scope": "elsewhere"}, {"restricted": not item.restricted}])
        with pytest.raises(psycopg.errors.CheckViolation), session.db.transaction():
            item.call("add_tags", tenant.tags(session.random), **wrong)
