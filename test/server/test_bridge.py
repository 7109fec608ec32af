"""A C++ exception that is thrown inside pg::call is an ordinary error, and the connection goes on."""

import pytest
from psycopg import errors

from cluster import run_outside_make


def test_an_exception_inside_a_guarded_call(installation, db):
    library = installation.root / "bridge_probe.so"
    run_outside_make("make", "--silent", library, f"PG_CONFIG={installation.pg_config}")
    library.chmod(0o755)
    for name in "restores_handlers", "throws", "fails_in_nested_call":
        db.execute(f"CREATE FUNCTION {name}() RETURNS boolean AS '{library}', 'tagging_probe_{name}' LANGUAGE c")

    for _ in range(10):
        assert db.value("SELECT restores_handlers()")
        with pytest.raises(errors.InvalidParameterValue, match="thrown inside") as thrown:
            db.execute("SELECT throws()")
        assert thrown.value.diag.context is None
        with pytest.raises(errors.DivisionByZero, match="raised inside"):
            db.execute("SELECT fails_in_nested_call()")
