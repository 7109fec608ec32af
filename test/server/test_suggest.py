"""Reads of the vocabulary agree, row for row, with their description written out in Python."""

import random
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import accumulate, permutations

import pytest

SCOPES = [None, "red", "blue"]
SYLLABLES = ["ba", "ban", "na", "ké", "ko", "ʒi", "ar", "t"]


@cache
def words_of(text):
    return "".join(part for part in unicodedata.normalize("NFD", text.lower()) if part != "\u0301").split()


def one_typo_apart(one, other):
    same_length = len(one) == len(other)
    return any(one[:at] + one[at + 1:] == other or other[:at] + other[at + 1:] == one
               or same_length and one[:at] + one[at + 1:] == other[:at] + other[at + 1:]
               or one[:at] + one[at:at + 2][::-1] + one[at + 2:] == other
               for at in range(max(len(one), len(other))))


@dataclass
class Tag:
    names: list
    hidden: bool
    listed: bool = False
    archived: bool = False
    uses: list = field(default_factory=list)  # time, item, actor
    merged: list = field(default_factory=list)  # the tags, as they were by themselves

    @property
    def slug(self):
        return self.names[0].replace(" ", "-")

    def seen_uses(self, scopes, viewer):
        return [(time, item) for time, item, actor in self.uses
                if item % 7 > 0 and SCOPES[item % 3] in [None, *scopes] and (not self.hidden or actor == viewer)]

    def seen_names(self, scopes):
        return self.names + [name for tag in self.merged if not self.hidden and tag.seen_uses(scopes, None)
                             for name in tag.names]

    def place_by(self, fits, scopes):
        """The first reading that fits, of its own name or else of its others. A reading is the words from one on,
        and those before it."""
        for names in self.names[:1], self.seen_names(scopes):
            if found := ["".join(words[first:]) + "\1" * (first > 0) + "".join(words[:first])
                         for words in map(words_of, names) for first in range(len(words))
                         if fits(words[first:], words[:first])]:
                return min(found)
        return None


def build(db, chance):
    names = {}
    while len(names) < 220:
        name = " ".join("".join(chance.choices(SYLLABLES, k=chance.randint(1, 2))) for _ in range(chance.randint(1, 3)))
        names.setdefault(name.replace(" ", ""), name)
    names = list(names.values())
    tags = [Tag([names.pop()], hidden=chance.random() < 0.15) for _ in range(180)]
    uses = {(number, chance.randrange(150)) for number in range(len(tags)) for _ in range(chance.choice([1, 1, 2, 12]))}
    rows = []
    for time, (number, item) in enumerate(chance.sample(sorted(uses), len(uses))):
        tag, actor = tags[number], chance.choice(["ann", "bob"])
        tag.uses.append((time, item, actor))
        state = "hidden" if tag.hidden else None
        rows.append((item, tag.names[0], SCOPES[item % 3], item % 7 == 0, state, actor, time))
    db.execute("""CREATE TABLE uses (item text, tag text, scope text, restricted bool, state text, added_by text,
                                     added_at timestamptz, tenant text DEFAULT 't')""")
    db.cursor().executemany("INSERT INTO uses VALUES (%s, %s, %s, %s, %s, %s, to_timestamp(%s))", rows)
    db.call("import", "uses")

    for name in names:
        tag = chance.choice(tags)
        tag.names.append(name)
        db.call("add_synonym", "t", name, tag.slug)
    alone = {tag.slug: replace(tag, uses=list(tag.uses)) for tag in tags}
    for _ in range(25):
        merged, tag = tags.pop(), chance.choice(tags)
        tag.merged += [alone[merged.slug], *merged.merged]
        tag.uses += merged.uses
        db.call("merge_tags", "t", merged.slug, tag.slug)
    for tag in chance.sample(tags, 25):
        tag.listed = True
        db.call("upsert_tag", "t", tag.slug)
    for tag in chance.sample(tags, 15):
        tag.archived = True
        db.call("archive_tag", "t", tag.slug)
    return sorted(tags, key=lambda tag: tag.slug)


def in_any_order(typed, words, before):
    """Each typed word starts at another word."""
    rests = ["".join(words[first:]) for first in range(len(words))]
    return not before and any(all(map(str.startswith, chosen, typed)) for chosen in permutations(rests, len(typed)))


def expected_suggestions(seen, typed, sort, scopes):
    def ranked(fits, ties_by_slug=False, among=seen):
        places = [(tag.slug, uses, tag.place_by(fits, scopes)) for tag, uses in among if not tag.archived]
        return [slug for *_, slug in sorted(
            (-max(uses, default=(-1,))[0], slug) if sort == "recent"
            else (-len({item for _, item in uses}), "" if ties_by_slug else place, slug)
            for slug, uses, place in places if place is not None)]

    def starts(words, _):
        return "".join(words).startswith(text)

    def has_word(words, _):
        return text in accumulate(words)

    def is_near(words, before):
        if len(text) == 3:
            return not before and one_typo_apart(text, "".join(words))
        return any(one_typo_apart(text, "".join(words)[:len(text) + more]) for more in (-1, 0, 1))

    if not (text := "".join(words_of(typed))):
        return ranked(lambda *_: True, ties_by_slug=True)
    found = ranked(lambda words, before: not before and "".join(words) == text)
    found += ranked(lambda words, before: starts(words, before) and (len(text) > 2 or not before or has_word(words, 0)))
    found = list(dict.fromkeys(found))
    used = {tag.slug for tag, uses in seen if uses}
    by_own_names = [(replace(tag, names=tag.names[:1], merged=[]), uses) for tag, uses in seen]
    for slug in ranked(has_word, among=by_own_names)[:sort == "popular"]:
        if slug in used and found.index(slug) > 4:
            found.remove(slug)
            found.insert(4, slug)
    found += ranked(starts)
    if len(words_of(typed)) > 1:
        found += ranked(partial(in_any_order, words_of(typed)), ties_by_slug=True)
    return list(dict.fromkeys(found or ranked(is_near) * (len(text) >= 3)))


def some_typing(name, chance):
    words = name.split()
    if chance.random() < 0.2:
        return " ".join(word[:chance.randint(1, 4)] for word in chance.sample(words, len(words)))
    typed = name[chance.choice([0, 0, 0, 3]):][:chance.randint(0, 9)]
    at = chance.randint(0, len(typed))
    return chance.choice([typed, typed.upper(), typed[:at] + chance.choice("xʒ") + typed[at + chance.randint(0, 1):],
                          typed[:at] + typed[at + 1:], typed[:at] + typed[at:at + 2][::-1] + typed[at + 2:]])


def test_reads_of_the_vocabulary(db):
    chance = random.Random(1)
    tags = build(db, chance)
    for _ in range(300):
        who = {"scopes": chance.sample(SCOPES[1:], chance.randint(0, 2)), "viewer": chance.choice([None, "ann"])}
        seen = [(tag, uses) for tag in tags if (uses := tag.seen_uses(**who)) or tag.listed and not tag.hidden]
        items = {tag.slug: {item for _, item in uses} for tag, uses in seen}
        counts = {slug: len(carriers) for slug, carriers in items.items()}
        assert db.call("list_tags", "t", columns="tag, items", **who) == list(counts.items())

        tag, size = chance.choice(tags), chance.choice([1, 3, 10, None])
        name = chance.choice(chance.choice([tag, *tag.merged]).names)
        assert db.call("get_tag", "t", name.upper(), columns="tag, items", **who) == [
            pair for pair in counts.items() if pair[0] == tag.slug]

        related = [(slug, len(shared)) for slug, carriers in items.items()
                   if slug != tag.slug and (shared := carriers & items.get(tag.slug, set()))]
        assert db.call("facets", "t", name, max_rows=size, columns="tag, items", **who) == sorted(
            related, key=lambda pair: -pair[1])[:size]

        typed, sort = some_typing(name, chance), chance.choice(["popular", "recent"])
        assert db.call("suggest", "t", typed, sort, size, columns="tag, items", **who) == [
            (slug, counts[slug]) for slug in expected_suggestions(seen, typed, sort, who["scopes"])[:size]
        ], (typed, sort, who)


@pytest.mark.parametrize("letters, counts", [("aabcdeʒ", [1, 1, 2, 3, 5, 8, 13]), ("аабвгдя", [1] * 200 + [2, 3])])
def test_texts_that_start_many_completions(db, letters, counts):
    """These are not all read. Some of the names are changed in the log only."""
    chance = random.Random(2)
    names = {}
    while len(names) < 1500:
        name = " ".join("".join(chance.choices(letters, k=chance.randint(1, 5))) for _ in range(chance.randint(1, 3)))
        names.setdefault(name.replace(" ", ""), name)
    names = list(names.values())
    tags = [Tag([names.pop()], hidden=False) for _ in range(1470)]
    for tag in tags:
        tag.uses = [(0, item, None) for item in chance.sample([n for n in range(600) if n % 7], chance.choice(counts))]
    db.execute("CREATE TABLE uses (item text, tag text, scope text, tenant text DEFAULT 't')")
    with db.cursor().copy("COPY uses (item, tag, scope) FROM STDIN") as copy:
        for tag in tags:
            for _, item, _ in tag.uses:
                copy.write_row((item, tag.names[0], SCOPES[item % 3]))
    db.call("import", "uses")

    most_used = sorted(tags, key=lambda tag: -len(tag.uses))[:20]
    for name in names:
        tag = chance.choice(most_used)
        if tag.names[1:]:
            db.call("remove_synonym", "t", tag.names.pop())
        db.call("add_synonym", "t", name, tag.slug)
        tag.names.append(name)
        scopes, size = chance.choice([[], SCOPES[1:]]), chance.choice([1, 5, 10, 100])
        seen = [(tag, uses) for tag in tags if (uses := tag.seen_uses(scopes, None))]
        for typed in name[:chance.randint(1, 2)], some_typing(chance.choice(tags).names[0], chance):
            assert [slug for slug, in db.call("suggest", "t", typed, "popular", size, scopes, columns="tag")] == (
                expected_suggestions(sorted(seen, key=lambda pair: pair[0].slug), typed, "popular", scopes)[:size]
            ), (typed, size, scopes)
