"""Search boxes, read word by word with the names that the oracle shows."""

from simulation.session import check
from simulation.steps.reads import some_scopes


def terms_of(words, slugs):
    """slugs has the seen tags by the identities of their seen names."""
    while words:
        runs = {length: slugs.get("".join(words[:length]).lower().replace("-", "").replace("_", ""))
                for length in range(1, len(words) + 1)}
        length = max((length for length, slug in runs.items() if slug), default=1)
        yield runs[length] or words[0]
        words = words[length:]


@check(2)
def websearch_query(session, tenant):
    scopes = some_scopes(session)
    slugs = dict(session.ask("""SELECT identity, slug FROM oracle.seen_names(%s, %s) n
                                JOIN oracle.seen_tags(%s, %s) t ON t.id = n.tag_id""", *[tenant.name, scopes] * 2))
    typed, expected = "", ""
    for sign, operator in [("", ""), *session.random.sample([(" or ", " | "), (" -", " & !")], 2)]:
        words = " ".join([tenant.tag(session.random), *tenant.tags(session.random)]).split()
        typed += sign + " ".join(words)
        expected += operator + " & ".join(terms_of(words, slugs))
    assert session.call("websearch_query", tenant.name, typed, scopes=scopes) == [(expected,)]
