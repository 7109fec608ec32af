"""The normalizer against Unicode's own test data, and against itself under other versions of ICU."""

import bz2
import hashlib
from pathlib import Path

UNICODE = Path("/usr/share/unicode")


def records(text):
    return [[field.strip() for field in data.split(";")]
            for line in text.splitlines() if ";" in (data := line.partition("#")[0])]


def decoded(code_points):
    return "".join(chr(int(code, 16)) for code in code_points.split())


def characters_of_unicode(version):
    """Without those that no text can hold, and the private ones, which are many and all alike."""
    codes = set()
    for span, age in records((UNICODE / "DerivedAge.txt").read_text(encoding="utf-8")):
        first, _, last = span.partition("..")
        if float(age) <= version:
            codes.update(range(int(first, 16), int(last or first, 16) + 1))
    return [chr(code) for code in sorted(codes) if 0 < code < 0xD800 or 0xF8FF <= code < 0xF0000]


def slugs_of(db, names):
    """None for a name that is refused."""
    return db.value("""
        SELECT array_agg(CASE WHEN tagging.is_valid_tag(name) THEN tagging.normalize_tag(name)::text END ORDER BY n)
        FROM unnest(%b::text[]) WITH ORDINALITY AS given (name, n)""", [names])


def test_equivalent_forms_give_one_tag(db):
    text = bz2.decompress((UNICODE / "NormalizationTest.txt.bz2").read_bytes()).decode()
    lines = [[decoded(form) for form in record[:5]] for record in records(text)]
    for pattern in "{}", "a{}b":
        columns = [slugs_of(db, [pattern.format(form) for form in forms]) for forms in zip(*lines)]
        assert [line for line, *slugs in zip(lines, *columns) if len(set(slugs)) != 1] == []
        assert sum(slug is not None for slug in columns[0]) > 18000


def test_different_emoji_stay_different(db):
    listed = records((UNICODE / "emoji/emoji-test.txt").read_text(encoding="utf-8"))
    emoji = [decoded(code_points) for code_points, _ in listed]
    # The list has each emoji with and without the selector that asks for colour.
    distinct = len({each.replace("\ufe0f", "") for each in emoji})
    assert distinct > 3600
    assert db.value("SELECT count(DISTINCT tagging.normalize_tag(e)) FROM unnest(%s::text[]) e", [emoji]) == distinct


def test_the_rule_is_frozen_and_every_slug_is_its_own(db):
    """Stored tags depend on this. If it fails, the change is wrong, not the checksum."""
    characters = characters_of_unicode(11.0)
    slugs = slugs_of(db, characters + [f"1{character}2 A{character}" for character in characters])
    accepted = [slug for slug in slugs if slug is not None]
    assert slugs_of(db, accepted) == accepted
    checksum = hashlib.sha256("\n".join(slug or "" for slug in slugs).encode()).hexdigest()
    assert checksum == "17ea19c8fe390c56fda4eec445291eacdfc73176bc8be59e16833f50b22813e7"
