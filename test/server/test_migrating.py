"""The recipes of docs/guides/migrating.md, as they are printed there."""

from cluster import ROOT
from manual import recipes_under


def run_recipe(database, heading, directory=ROOT):
    [recipe] = recipes_under(heading, "guides/migrating.md")
    database.psql(recipe, cwd=directory)


def test_acts_as_taggable_on(database, db):
    db.execute("""
        CREATE TABLE tags (id bigserial, name varchar UNIQUE, taggings_count integer DEFAULT 0);
        CREATE TABLE taggings (id bigserial, tag_id bigint, taggable_type varchar, taggable_id bigint,
                               tagger_type varchar, tagger_id bigint, context varchar(128), created_at timestamp,
                               tenant varchar(128));
        INSERT INTO tags (name) VALUES ('Ruby on Rails'), ('ruby-on-rails'), ('C#');
        INSERT INTO taggings (tag_id, taggable_type, taggable_id, tagger_type, tagger_id, context, created_at)
        VALUES (1, 'Blog::Post', 7, 'User', 1, 'tags', '2020-01-01'),
               (2, 'Blog::Post', 8, NULL, NULL, 'tags', '2020-01-02'),
               (3, 'User', 1, NULL, NULL, 'skills', '2020-01-03')""")
    db.execute(f"ALTER DATABASE {database.name} SET timezone = 'Asia/Tokyo'")
    for _ in range(2):
        run_recipe(database, "From acts-as-taggable-on")
    assert db.rows("SELECT item, name, added_by, (added_at AT TIME ZONE 'UTC')::text FROM tagging.taggings") == [
        ("Blog:Post:7", "Ruby on Rails", "User:1", "2020-01-01 00:00:00"),
        ("Blog:Post:8", "Ruby on Rails", None, "2020-01-02 00:00:00"),
        ("User:1", "skills:C#", None, "2020-01-03 00:00:00")]
    assert db.call("count_items", "main", "*", item_types=["Blog"]) == [(2,)]


def test_django_taggit(database, db):
    db.execute("""
        CREATE TABLE django_content_type (id serial, app_label varchar(100), model varchar(100));
        CREATE TABLE taggit_tag (id serial, name varchar(100), slug varchar(100));
        CREATE TABLE taggit_taggeditem (id serial, object_id integer, content_type_id integer, tag_id integer);
        INSERT INTO django_content_type (app_label, model) VALUES ('blog', 'post'), ('shop', 'product');
        INSERT INTO taggit_tag (name, slug) VALUES ('C', 'c'), ('C#', 'c_1'), ('c', 'c_2');
        INSERT INTO taggit_taggeditem VALUES (3, 5, 2, 3), (2, 5, 1, 1), (1, 5, 1, 2)""")
    run_recipe(database, "From django-taggit")
    assert db.rows("SELECT item, name FROM tagging.taggings") == [
        ("blog:post:5", "C#"), ("blog:post:5", "C"), ("shop:product:5", "C")]


def test_csv(database, db, tmp_path):
    (tmp_path / "tags.csv").write_text('\ufeffitem,tags,added_at\r\npost:1,"Node.js, C++,",2024-05-01\r\n'
                                       'post:2,,2024-05-02\r\npost:3,node js,someday\r\n', encoding="utf-8")
    run_recipe(database, "From a CSV file", tmp_path)
    assert db.rows("SELECT item, name FROM tagging.taggings") == [
        ("post:1", "Node.js"), ("post:1", "C++"), ("post:2", None)]


def test_stack_overflow(database, db, shared_data):
    def read(name):
        return dict(line.split("\t") for line in (shared_data / name).read_text(encoding="utf-8").splitlines()[1:])

    def end_of_chain(name):
        if name in synonyms:
            return end_of_chain(synonyms[name])
        # A target that no row lists may be a listed tag with other dashes, as weblogic-8.x is weblogic8.x.
        return name if name in tags else without_dashes.get(name.replace("-", ""), name)

    tags, synonyms = read("stackoverflow_tags.tsv"), read("stackoverflow_synonyms.tsv")
    without_dashes = {name.replace("-", ""): name for name in tags if name not in synonyms}
    run_recipe(database, "A vocabulary with synonyms", shared_data)
    found = dict(db.rows("SELECT typed, name FROM unnest(%s::text[]) typed, tagging.get_tag('stackoverflow', typed)",
                         [[*tags, *synonyms]]))
    assert [(name, found.get(name)) for name in tags | synonyms if found.get(name) != end_of_chain(name)] == []
    assert db.call("verify") == []
