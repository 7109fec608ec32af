"""Reads of the vocabulary agree, row for row, with their description written out in Python."""

import random
import unicodedata
from dataclasses import dataclass, field, replace

SCOPES = [None, "red", "blue"]
SYLLABLES = ["ba", "ban", "na", "ké", "ko", "жи", "ar", "t"]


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

    def terms(self, later, scopes):
        return ["".join(words[first:]) for words in map(words_of, self.seen_names(scopes))
                for first in (range(1, len(words)) if later else [0])]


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


def expected_suggestions(seen, typed, sort, scopes):
    def rank(pair):
        return -max(pair[1], default=(-1,))[0] if sort == "recent" else -len({item for _, item in pair[1]})

    prefix = "".join(words_of(typed))
    ranked = [tag for tag, _ in sorted(seen, key=rank) if not tag.archived]
    found = [tag.slug for later in (False, True) for tag in ranked
             if any(term.startswith(prefix) for term in tag.terms(later, scopes))]
    if not found and len(prefix) >= 3:
        found = [tag.slug for tag in ranked for term in tag.terms(False, scopes)
                 for start in ([term] if len(prefix) == 3 else [term[:len(prefix) + more] for more in (-1, 0, 1)])
                 if one_typo_apart(prefix, start)]
    return list(dict.fromkeys(found))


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

        typed, sort = name[chance.choice([0, 0, 0, 3]):][:chance.randint(0, 9)], chance.choice(["popular", "recent"])
        at = chance.randint(0, len(typed))
        typed = chance.choice([typed, typed.upper(),
                               typed[:at] + chance.choice("xж") + typed[at + chance.randint(0, 1):],
                               typed[:at] + typed[at + 1:], typed[:at] + typed[at:at + 2][::-1] + typed[at + 2:]])
        assert db.call("suggest", "t", typed, sort, size, columns="tag, items", **who) == [
            (slug, counts[slug]) for slug in expected_suggestions(seen, typed, sort, who["scopes"])[:size]
        ], (typed, sort, who)
