"""The items, scopes, names and queries that a simulation draws from."""

from dataclasses import dataclass

ITEM_TYPES = ["post", "jira:issue", "jira:epic", "Page", "postcard"]
STATUSES = ["open", "closed", None]
SCOPES = ["team-a", "team-b", "private"]
ACTORS = [None, "ann", "bob"]
COMMON_NAMES = ["java", "python", "machine learning", "react", "skill:go", "deep learning", "react native",
                "skill:rust", "javascript", "legacy"]
SYNONYMS = [f"zalias {number}" for number in range(12)]
PREFIXES = ["java", "re", "skill:", "topic 1", "topic", "MACHINE L", "nosuch"]
WHOLE_WORDS = ["react-", "java_", "topic-", "topic 1-"]


@dataclass(frozen=True)
class Query:
    text: str
    condition: str  # on oracle.items i
    names: tuple = ()
    negated: tuple = ()  # whether each name is under a NOT


class Tenant:
    """Writes go to the items with the given numbers, and use that many rare names besides the common ones."""

    def __init__(self, name, numbers, rare_names=60):
        self.name = name
        self.numbers = numbers
        self.rare_names = rare_names

    @staticmethod
    def key(number):
        return f"{ITEM_TYPES[number % len(ITEM_TYPES)]}:{number}"

    def item(self, random):
        return self.key(random.choice(self.numbers))

    def tag(self, random):
        """A name in one of its spellings. A few names are very common, and many are rare."""
        kind = random.random()
        if kind < 0.7:
            name = COMMON_NAMES[int(len(COMMON_NAMES) * random.random() ** 2)]
        elif kind < 0.95:
            name = f"topic {int(self.rare_names * random.random() ** 3)}"
        else:
            name = random.choice(SYNONYMS)
        return random.choice([name, name, name.upper(), name.title(), f" {name} ", name.replace(" ", "_"),
                              name.replace(" ", "-"), name.replace(" ", "")])

    def tags(self, random):
        return [self.tag(random) for _ in range(random.choice([0, 1, 1, 2, 3, 3, 5]))]

    def _carrying(self, tags):
        return f"i.item IN (SELECT item FROM oracle.carried WHERE tag_id {tags})"

    def name_query(self, name):
        return Query(name, self._carrying(f"= (SELECT oracle.find('{self.name}', '{name}'))"), (name,), (False,))

    def query(self, random, depth=0):
        kind = random.random() * (0.6 if depth > 2 else 1 + (depth == 0) / 2)
        if kind < 0.48:
            return self.name_query(self.tag(random))
        if kind < 0.56:
            prefix = random.choice(PREFIXES + WHOLE_WORDS)
            return Query(f"{prefix}*", self._carrying(
                f"= ANY (ARRAY(SELECT id FROM oracle.tags WHERE tenant = '{self.name}'"
                f" AND oracle.has_prefix(slug, '{prefix}')))"))
        if kind < 0.6:
            return random.choice([Query("*", "true"), Query("nosuch", "false"), Query(
                "UNTAGGED", "NOT EXISTS (SELECT FROM oracle.applications a"
                            " WHERE (a.item, a.tenant) = (i.item, i.tenant))")])
        if kind < 0.75:
            operand = self.query(random, depth + 1)
            signs = ["!", "NOT "] + ["-"] * (operand.text[0].isalpha() or operand.text[0] == "(")
            return Query(random.choice(signs) + operand.text, f"NOT {operand.condition}", operand.names,
                         tuple(not negated for negated in operand.negated))
        operator, signs = random.choice([("AND", [" & ", " AND ", ", "]), ("OR", [" | ", " OR "])])
        operands = [self.query(random, depth + 1) for _ in range(random.choice([2, 2, 3]))]
        return Query(f"({random.choice(signs).join(operand.text for operand in operands)})",
                     f"({f' {operator} '.join(operand.condition for operand in operands)})",
                     sum((operand.names for operand in operands), ()),
                     sum((operand.negated for operand in operands), ()))
