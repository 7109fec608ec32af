"""Autocomplete as people use it: key by key, on real vocabularies and on large ones."""

import random
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice

import real_data
from clients import Call, Failure, Sample, Script, Session, array
from contest import Bench
from dataset import EMPTY, import_rows

SHOWN = 5
DRAWS = 2_000
QUESTIONS_PER_USE = 200  # Stack Overflow's counts are divided by this
LARGE_VOCABULARY = 150_000
READS_PER_EDIT = 10

# Each with its commonest letter first. Japanese names mix runs of the last two.
LATIN = "eastroinlcdpmugbhfvkywxjzq"
CYRILLIC = "оаепниствркмлдуябгзчыжхшюцэщф"
KANA = "ンースルトラリイクシアマタカレドロコフキナバサミプテオチメジブグニウ"
HAN = "".join(chr(0x4E00 + 7 * number) for number in range(2_500))


def _load(session: Session, tenant: str, uses: dict[str, int]) -> None:
    session.rows("CREATE TEMPORARY TABLE counted AS SELECT * FROM unnest(%s::text[], %s::int[]) AS given (tag, uses)",
                 list(uses), list(uses.values()))
    items = max(*uses.values(), sum(uses.values()) // 3)
    import_rows(session, f"""
        SELECT '{tenant}' AS tenant, 'post:' || (first + use) % {items} AS item, tag
        FROM (SELECT *, sum(uses) OVER (ORDER BY tag) AS first FROM counted) AS placed, generate_series(1, uses) use""")
    session.execute("DROP TABLE counted")


def _by_zipf(names: Sequence[str], most: int) -> dict[str, int]:
    return {name: max(1, most // rank) for rank, name in enumerate(names, 1)}


def _suggest(tenant: str, typed: str) -> Call:
    return "SELECT tag, items FROM tagging.suggest($1, $2)", tenant, typed


def _keystrokes(text: str) -> list[str]:
    return [text[:length] for length in range(1, len(text) + 1)]


def _words(name: str) -> list[re.Match[str]]:
    return list(re.finditer(r"[^-_. ]+", name))


def _mistyped(name: str, chance: random.Random) -> str:
    """One of its first four characters is missing, doubled, wrong or swapped with the next."""
    at = chance.randrange(min(4, len(name)))
    before, one, after = name[:at], name[at], name[at + 1:]
    return before + chance.choice([after, one + one + after, chr(ord(one) + 1) + after, after[:1] + one + after[1:]])


def _judge_quality(bench: Bench, session: Session, tenant: str) -> None:
    chance = random.Random(bench.seed)
    tags = [(slug, name, items)
            for slug, name, items in session.rows("SELECT tag, name, items FROM tagging.list_tags(%s)", tenant)]

    def shown(texts: Sequence[str]) -> dict[str, list[str]]:
        distinct = list(set(texts))
        answers = session.time(_suggest(tenant, text) for text in distinct).answers
        return {text: [row.split("\t")[0] for row in answer.splitlines()[:SHOWN]]
                for text, answer in zip(distinct, answers)}

    def drawn(among: Sequence[tuple[str, str, int]]) -> list[tuple[str, str, int]]:
        return chance.choices(among, [items for _, _, items in among], k=bench.scaled(DRAWS, least=20))

    later = [(slug, name, chance.choice(_words(name)[1:]))
             for slug, name, _ in drawn([tag for tag in tags if len(_words(tag[1])) > 1])]
    for label, typings in {
        "from the first word": [(slug, name) for slug, name, _ in drawn(tags)],
        "from a later word": [(slug, name[word.start():]) for slug, name, word in later],
        "with a typo": [(slug, _mistyped(name, chance)) for slug, name, _ in drawn([t for t in tags if len(t[1]) > 4])],
    }.items():
        top = shown([typed for _, text in typings for typed in _keystrokes(text)])
        needed = [length for slug, text in typings
                  if (length := next((len(typed) for typed in _keystrokes(text) if slug in top[typed]), 0))]
        bench.results.figure(f"{tenant}, {label}: in the top five", 100 * len(needed) / len(typings), "%")
        bench.results.figure(f"{tenant}, {label}: keystrokes until then", statistics.fmean(needed))

    top = shown([name for _, name, _ in tags])
    bench.results.figure(f"{tenant}: of {len(tags):,} whole names, not first",
                         misses := sum(top[name][:1] != [slug] for slug, name, _ in tags))
    if misses:
        bench.results.missed.append(f"{bench.results.part}: {tenant}: a whole name is not always first (MISSED)")

    uses, most = {slug: items for slug, _, items in tags}, dict[str, int]()
    with_word = {(slug, word[0]) for slug, name, _ in tags for word in _words(name)}
    for slug, word in with_word:
        most[word] = max(most.get(word, 0), uses[slug])
    top = shown(words := [word[0] for _, _, word in later])
    bench.results.figure(f"{tenant}: a later word shows its most used tag", 100 * statistics.fmean(
        any((slug, word) in with_word and uses[slug] == most[word] for slug in top[word]) for word in words),
        "%", least=99)


def quality(bench: Bench) -> None:
    """Keystrokes until `suggest` has a tag in its top five, on real vocabularies"""
    if real_data.is_absent():
        return
    session = bench.connect(bench.scratch(bench.lone_tenant(), EMPTY))
    # These come without counts, so they are given some.
    shelves = [name for _, name in real_data.rows(session, "goodbooks_tags.tsv", 2)]
    random.Random(bench.seed).shuffle(shelves)
    for tenant, uses in {
        "Stack Overflow": {name: 1 + int(questions) // QUESTIONS_PER_USE
                           for name, questions in real_data.rows(session, "stackoverflow_tags.tsv", 2)},
        "Data Science": Counter(name for _, name, _ in real_data.rows(session, "datascience_question_tags.tsv", 3)),
        "Goodreads": _by_zipf(shelves, len(shelves)),
    }.items():
        _load(session, tenant, dict(islice(uses.items(), bench.scaled(len(uses), least=100))))
        if tenant == "Stack Overflow":
            for synonym, tag in real_data.rows(session, "stackoverflow_synonyms.tsv", 2):
                session.rows("""SELECT tagging.add_synonym(%s, %s, tag) FROM tagging.get_tag(%s, %s)
                                WHERE NOT EXISTS (SELECT FROM tagging.get_tag(%s, %s))""",
                             tenant, synonym, tenant, tag, tenant, synonym)
        _judge_quality(bench, session, tenant)


def _names(chance: random.Random, separator: str, *alphabets: tuple[str, int, int]) -> Iterator[str]:
    """One to three words, with no name twice. Letters and words are drawn by Zipf's law."""
    def weights(choices: int) -> list[float]:
        return list(accumulate(1 / (rank + 5) for rank in range(choices)))

    words = ["".join(chance.choices(letters, cum_weights=by_rank, k=chance.randint(shortest, longest)))
             for letters, shortest, longest in alphabets for by_rank in [weights(len(letters))]
             for _ in range(60_000 // len(alphabets))]
    chance.shuffle(words)
    by_rank, seen = weights(len(words)), set[str]()
    while True:
        parts = chance.choices(words, cum_weights=by_rank, k=chance.choice([1, 2, 2, 3]))
        if (identity := "".join(parts)) not in seen:
            seen.add(identity)
            yield separator.join(parts)


def _typing(uses: dict[str, int], chance: random.Random) -> Iterator[str]:
    """Of ten names, six are typed from the start, three from a later word and one with a typo. No text twice."""
    names, by_use, seen = list(uses), list(accumulate(uses.values())), set[str]()
    for turn, name in enumerate(chance.choices(names, cum_weights=by_use, k=len(names))):
        starts = [word.start() for word in _words(name)][1:] or range(len(name))
        text = _mistyped(name, chance) if turn % 10 == 0 else name[chance.choice(starts):] if turn % 10 < 4 else name
        yield from (typed for typed in _keystrokes(text) if typed not in seen)
        seen.update(_keystrokes(text))


def _time_typing(bench: Bench, dsn: str, tenant: str, names: Iterator[str], most_uses: int) -> None:
    chance, reader, writer = random.Random(bench.seed), bench.connect(dsn), bench.connect(dsn)
    uses = _by_zipf(known := list(islice(names, bench.scaled(LARGE_VOCABULARY, least=200))), most_uses)
    _load(writer, tenant, uses)
    warm_up = chance.sample(known, bench.scaled(1_000, least=20))
    for name, answer in zip(warm_up, reader.time(_suggest(tenant, name) for name in warm_up).answers):
        if not answer.startswith(name.replace("_", "-") + "\t"):
            raise Failure(f"{name} is not first for its own name: {answer!r}")

    edits = (("SELECT tagging.add_tags($1, $2, $3)", tenant, f"new:{turn}",
              array([*chance.sample(known, 2), next(names) if turn % 10 == 0 else known[0]])) for turn in count())
    texts = (text for text in _typing(uses, chance) if text not in warm_up)
    total, trips = Sample(), Sample()
    for _ in range(bench.scaled(20)):
        steps: list[tuple[Session, Call]] = []
        for place, text in enumerate(islice(texts, 300)):
            steps += [(writer, next(edits))] * (place % READS_PER_EDIT == 0) + [(reader, _suggest(tenant, text))]
        total.add(Script(steps).run([reader]))
        trips.add(reader.time([("SELECT 1",)] * 100))
    median = statistics.median(total.seconds)
    bench.results.figure(f"{tenant}: median", 1e6 * median, "µs")
    bench.results.figure(f"{tenant}: median, in round trips", median / statistics.median(trips.seconds), most=2.5)
    bench.results.figure(f"{tenant}: 99th percentile", 1000 * statistics.quantiles(total.seconds, n=100)[-1], "ms",
                         most=1)


def speed(bench: Bench) -> None:
    """`suggest` for each keystroke, on 150,000 tags"""
    dsn, chance, most_uses = bench.scratch(bench.lone_tenant(), EMPTY), random.Random(bench.seed), bench.scaled(30_000)
    for tenant, names, uses in (
        ("Latin", _names(chance, "_", (LATIN, 3, 9)), most_uses),
        ("Cyrillic", _names(chance, "_", (CYRILLIC, 3, 9)), most_uses),
        ("Japanese", _names(chance, "", (HAN, 1, 3), (KANA, 3, 5)), most_uses),
        ("Latin, each tag used once", _names(chance, "_", (LATIN, 3, 9)), 1),
    ):
        if re.search(bench.only, tenant):
            _time_typing(bench, dsn, tenant, names, uses)


PARTS = [quality, speed]
