"""Work on the index, which must change no answer."""

from simulation.session import write


@write(0.2)
def rebuild(session, tenant):
    # A large tenant folds seldom, and would never get to if its log were emptied.
    if max(tenant.numbers) < 10000:
        session.lock_tenant(tenant)
        session.call("rebuild", tenant.name)
