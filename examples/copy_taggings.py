#!/usr/bin/python3
"""Keeps a copy of the views tagging.taggings and tagging.implications in an SQLite file, from events alone.

Usage: copy_taggings.py CONNECTION FILE [--follow]

The copy's position is committed together with its rows, so it can be stopped at any moment. It also acknowledges
that position as a named consumer, which keeps the events that it still needs from being pruned.
"""

import argparse
import sqlite3
import time
from typing import Any

import psycopg
from psycopg.rows import dict_row

CONSUMER = "copy_taggings"

# Taggings refer to tags by id, so a rename or a merge changes one row here, as it does on the server.
SCHEMA = """
CREATE TABLE IF NOT EXISTS position (seq);
CREATE TABLE IF NOT EXISTS tags (tenant, tag_id, tag, name, state, merged_into, sealed, PRIMARY KEY (tenant, tag_id));
CREATE TABLE IF NOT EXISTS items (tenant, item, scope, restricted, PRIMARY KEY (tenant, item));
CREATE TABLE IF NOT EXISTS applications (tenant, item, tag_id, source, added_by, added_at, confidence, standing);
CREATE INDEX IF NOT EXISTS applications_by_item ON applications (tenant, item);
CREATE TABLE IF NOT EXISTS rules (tenant, tag_id, implied_id);

CREATE VIEW IF NOT EXISTS roots AS
WITH RECURSIVE chains (tenant, tag_id, member, tag, name, state) AS (
    SELECT tenant, tag_id, tag_id, tag, name, state FROM tags WHERE merged_into IS NULL
    UNION ALL
    SELECT r.tenant, r.tag_id, t.tag_id, r.tag, r.name, r.state
    FROM chains r JOIN tags t ON t.tenant = r.tenant AND t.merged_into = r.member)
SELECT * FROM chains WHERE state <> 'deleted';

CREATE VIEW IF NOT EXISTS implications AS
SELECT DISTINCT rules.tenant, a.tag, b.tag AS implies
FROM rules JOIN roots a ON a.tenant = rules.tenant AND a.member = rules.tag_id
           JOIN roots b ON b.tenant = rules.tenant AND b.member = implied_id;

CREATE VIEW IF NOT EXISTS taggings AS
WITH ranked AS (
    SELECT a.*, tag, name, coalesce(standing, state) AS state,
           row_number() OVER (PARTITION BY a.tenant, item, r.tag_id, source, added_by
                              ORDER BY standing DESC NULLS FIRST, confidence DESC, added_at) AS rank
    FROM applications a JOIN roots r ON r.tenant = a.tenant AND r.member = a.tag_id)
SELECT i.tenant, i.item, tag, name, scope, restricted, source, confidence, state, added_by, added_at
FROM items i LEFT JOIN ranked r ON r.tenant = i.tenant AND r.item = i.item AND rank = 1;
"""

SAVE_TAG = """INSERT INTO tags (tenant, tag_id, tag, name, state)
              VALUES (:tenant, :{0}tag_id, :{0}tag, :{0}name, :{0}state)
              ON CONFLICT DO UPDATE SET (tag, name, state) = (:{0}tag, :{0}name, :{0}state)"""
SAVE_ITEM = "INSERT OR REPLACE INTO items VALUES (:tenant, :item, :scope, :restricted)"
CLEAR_ITEM = "DELETE FROM applications WHERE tenant = :tenant AND item = :item"
FROM_TAG = "WHERE tenant = :tenant AND tag_id = :from_tag_id"
MEMBERS = "(SELECT member FROM roots WHERE tenant = :tenant AND tag_id = :{}tag_id)"

STATEMENTS = {
    "item_created": [SAVE_ITEM],
    "item_moved": [SAVE_ITEM],
    "item_restricted": [SAVE_ITEM],
    "item_reset": [SAVE_ITEM, CLEAR_ITEM],
    "item_deleted": [CLEAR_ITEM, "DELETE FROM items WHERE tenant = :tenant AND item = :item"],
    "tags_merged": [SAVE_TAG.format("from_"), f"UPDATE tags SET merged_into = :tag_id {FROM_TAG}"],
    "merge_undone": [SAVE_TAG.format("from_"), f"UPDATE tags SET merged_into = NULL {FROM_TAG}"],
    # The server re-points one merge at a time, so it is done with the one that was sealed before.
    "merge_sealed": ["""UPDATE applications AS a SET tag_id = merged_into FROM tags t
                        WHERE a.tenant = :tenant AND t.tenant = :tenant AND t.tag_id = a.tag_id AND sealed""",
                     f"UPDATE tags SET sealed = true {FROM_TAG}"],
    "implication_added": [SAVE_TAG.format("implied_"), "INSERT INTO rules VALUES (:tenant, :tag_id, :implied_tag_id)"],
    "implication_removed": [f"""DELETE FROM rules WHERE tenant = :tenant AND tag_id IN {MEMBERS.format("")}
                                AND implied_id IN {MEMBERS.format("implied_")}"""],
    "tag_deleted": ["UPDATE tags SET state = 'deleted' WHERE tenant = :tenant AND tag_id = :tag_id"],
    "tenant_deleted": [f"DELETE FROM {table} WHERE tenant = :tenant"
                       for table in ("applications", "items", "tags", "rules")],
}


def apply_to_tagging(copy: sqlite3.Connection, event: dict[str, Any]) -> None:
    # A tag that is known keeps its name: this write may have begun before a rename that was delivered first.
    standing = event["standing"] = event["state"] if event["state"] in ("suggested", "rejected") else None
    copy.execute("INSERT OR IGNORE INTO tags (tenant, tag_id, tag, name, state) VALUES (?, ?, ?, ?, ?)",
                 [event["tenant"], event["tag_id"], event["tag"], event["name"],
                  "active" if standing else event["state"]])
    copy.execute(SAVE_ITEM, event)
    known = """WHERE rowid = (SELECT a.rowid FROM applications a JOIN tags t USING (tenant, tag_id)
                              WHERE (tenant, item, source, added_by, added_at) IS
                                    (:tenant, :item, :source, :added_by, :added_at)
                                AND (tag_id = :tag_id OR sealed AND merged_into = :tag_id)
                              ORDER BY tag_id = :tag_id DESC)"""
    if event["state"] == "removed":
        copy.execute(f"DELETE FROM applications {known}", event)
    elif not copy.execute(f"UPDATE applications SET (confidence, standing) = (:confidence, :standing) {known}",
                          event).rowcount:
        copy.execute("INSERT INTO applications VALUES "
                     "(:tenant, :item, :tag_id, :source, :added_by, :added_at, :confidence, :standing)", event)


def apply(copy: sqlite3.Connection, event: dict[str, Any]) -> None:
    if event["kind"] == "tenant_imported":
        raise SystemExit(f"tenant {event['tenant']!r} was restored from an export, which events do not describe")
    if "tag_id" in event and event["item"] is not None:
        apply_to_tagging(copy, event)
    elif "tag_id" in event:
        copy.execute(SAVE_TAG.format(""), event)
    for statement in STATEMENTS.get(event["kind"], []):
        copy.execute(statement, event)


def open_copy(path: str) -> sqlite3.Connection:
    copy = sqlite3.connect(path)
    copy.executescript(SCHEMA)
    return copy


def copy_batch(server: psycopg.Connection[Any], copy: sqlite3.Connection, max_rows: int = 1000) -> int:
    """Applies the next events, and returns how many there were."""
    [position] = copy.execute("SELECT coalesce(max(seq), 0) FROM position").fetchone()
    events = server.cursor(row_factory=dict_row).execute(
        "SELECT * FROM tagging.read_events(after => %s, consumer => %s, max_rows => %s)",
        [position, CONSUMER, max_rows]).fetchall()
    if events:
        with copy:
            for event in events:
                apply(copy, event["detail"] | event)
            copy.execute("INSERT OR REPLACE INTO position (rowid, seq) VALUES (1, :seq)", events[-1])
        server.execute("SELECT tagging.ack_events(%s, %s)", [CONSUMER, events[-1]["seq"]])
    return len(events)


def main() -> None:
    parser = argparse.ArgumentParser(description="Keeps a copy of tagging.taggings in an SQLite file.")
    parser.add_argument("connection", help="a libpq connection string, for a role that may inspect")
    parser.add_argument("file")
    parser.add_argument("--follow", action="store_true", help="keep waiting for events")
    arguments = parser.parse_args()

    copy = open_copy(arguments.file)
    with psycopg.connect(arguments.connection, autocommit=True) as server:
        while True:
            while copy_batch(server, copy):
                pass
            if not arguments.follow:
                return
            time.sleep(1)


if __name__ == "__main__":
    main()
