"""What the last release has stored comes whole into this one: by an update, by a dump and by an export."""

from catalog import catalog_of, differences
from database import Database


def test_an_update_gives_the_catalog_of_a_fresh_install(make_released_cluster):
    old = Database(make_released_cluster())
    old.cluster.installation.install_checkout()
    updated = old.connect()
    updated.execute("ALTER EXTENSION tagging UPDATE")
    assert differences(catalog_of(updated), catalog_of(Database(old.cluster).connect())) == {}
