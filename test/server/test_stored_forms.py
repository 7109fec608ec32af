"""The bytes of each type, on disk and on the wire. Existing data and clients depend on them."""

import struct

import psycopg
import pytest

# Type, text, stored bytes, binary form, hash.
VALUES = [
    ("tag", "Machine Learning", b"machine-learning", b"machine-learning", -2012006017),
    ("tagset", "", b"\x01\x00", b"\x01{}", -1477818771),
    ("tagset", "Node JS, C++, é 1-2 x", b"\x01\x03" b"\x06c++" b"\x0dnodejs\x08" b"\x0d\xc3\xa91-2x\x05\x0a",
     "\x01{c++,node-js,é-1-2-x}".encode(), -1057404910),
    ("tagset", "x" * 64, b"\x01\x01\x80\x01" + b"x" * 64, b"\x01{" + b"x" * 64 + b"}", -509793892),
    ("tagquery", "B c & !(a* | *)", b"\x01\x02" b"\x01\x02a" b"\x00\x05bc\x02" b"\x14\x08\x0b\x15\x01\x02",
     b"\x01b-c & !(a* | *)", None),
    ("tagquery", "a/* -a*", b"\x01\x02" b"\x01\x02a" b"\x02\x03a\x02" b"\x14\x09\x0b\x01", b"\x01a-* & !a*", None),
]


def copy_in_binary(db, type_name, field):
    db.execute(f"CREATE TABLE received (value tagging.{type_name})")
    with db.cursor().copy("COPY received FROM STDIN (FORMAT binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + struct.pack("!iihi", 0, 0, 1, len(field)) + field + b"\xff\xff")


def test_the_forms_are_pinned(db):
    for type_name, text, stored, binary, hashed in VALUES:
        with db.transaction(force_rollback=True):
            db.execute(f"CREATE CAST (tagging.{type_name} AS bytea) WITHOUT FUNCTION")
            value = f"%s::text::tagging.{type_name}"
            assert db.value(f"SELECT {value}::bytea", [text]) == stored
            assert db.cursor(binary=True).execute(f"SELECT {value}", [text]).fetchone() == (binary,)
            if hashed is not None:
                assert db.value(f"SELECT tagging.{type_name}_hash({value})", [text]) == hashed
            copy_in_binary(db, type_name, binary)
            assert db.value("SELECT value::bytea FROM received") == stored


def test_binary_input_is_checked_as_text_is(db):
    for type_name, field, sqlstate in [
        ("tag", b"", "22P02"), ("tag", b"a\x07", "22P02"), ("tag", b"x" * 256, "22001"), ("tag", b"\xff", "22021"),
        ("tag", b"a\0b", "22021"), ("tagset", b"", "08P01"), ("tagset", b"\x02{}", "22P03"),
        ("tagset", b"\x01{a", "22P02"), ("tagquery", b"\x01a &", "22P02"), ("tagquery", b"\x01" + b"!" * 200, "54000"),
    ]:
        with pytest.raises(psycopg.Error) as refusal, db.transaction():
            copy_in_binary(db, type_name, field)
        assert refusal.value.sqlstate == sqlstate, field
    copy_in_binary(db, "tagset", b"\x01Node.js, node js")
    assert db.value("SELECT value::text FROM received") == "{nodejs}"


def test_bad_input_is_a_soft_error(db):
    if db.info.server_version < 160000:
        pytest.skip("soft errors came with PostgreSQL 16")
    for type_name, text, sqlstate in [("tag", "a", None), ("tag", " ", "22P02"), ("tagset", "x" * 256, "22001"),
                                      ("tagset", "{a", "22P02"), ("tagquery", "(" * 200, "54000")]:
        query = "SELECT sql_error_code FROM pg_input_error_info(%s, %s)"
        assert db.value(query, [text, f"tagging.{type_name}"]) == sqlstate
