"""Fields. test_fields.py has every type and filter; these two meet savepoints, snapshots, scopes and other writers."""

from psycopg.types.json import Jsonb

from simulation.session import write
from simulation.steps.writes import Item
from simulation.tenant import STATUSES


@write(15)
def set_fields(session, tenant):
    item, random = Item(session, tenant), session.random
    values = {"score": random.choice([None, 0, 0, random.randrange(100), 2 ** 40]), "status": random.choice(STATUSES)}
    given = {name: values[name] for name in random.sample(list(values), random.randint(1, 2))}
    placement = item.placement()
    item.call("set_fields", Jsonb(given), **placement)
    item.register(**placement)
    for name, value in given.items():
        item.update(name, value)
