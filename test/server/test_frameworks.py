"""The guides in docs/frameworks work when followed in a new project, by a role that is no superuser."""

import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from cluster import ROOT, run_outside_make
from manual import recipes_under

PYTHON_CHECK = r"assert (given := \1) == \2, given"


@dataclass
class Framework:
    new_project: str  # The commands that make what the guide's reader starts with.
    script: str
    check: str  # What a line "expression  # → value" becomes in the script.
    run_script: str
    tests_passed: str
    afterwards: str = ""  # Commands for the guide's code that following it does not reach.


FRAMEWORKS = {
    "django": Framework(
        new_project="python -m django startproject mysite . && python manage.py startapp blog",
        script="examples.py", check=PYTHON_CHECK, run_script="python manage.py shell --command 'import examples'",
        tests_passed=r"Ran 1 test .*\n\nOK",
        afterwards="""
            python manage.py flush --no-input
            test "$(psql blog -Atc "SELECT tagging.count_items('blog', '*')")" = 0
            python manage.py migrate blog zero"""),
    "sqlalchemy": Framework(
        new_project="""
            alembic init migrations
            sed -i 's|^sqlalchemy.url.*|sqlalchemy.url = postgresql:///blog|' alembic.ini""",
        script="examples.py", check=PYTHON_CHECK, run_script="python examples.py",
        tests_passed=r"= 1 passed", afterwards="alembic downgrade base"),
    "rails": Framework(
        new_project="""
            rails new . --minimal --api --database=postgresql --skip-bundle --skip-git --skip-listen --quiet
            printf 'gem "%s"\n' railties activerecord pg > Gemfile""",
        script="examples.rb", check=r"(\1).then { |given| raise given.inspect unless given == \2 }",
        run_script="bin/rails runner examples.rb", tests_passed=r"1 runs, 1 assertions, 0 failures",
        afterwards="""
            bin/rails db:reset
            bin/rails runner 'Note.create!; exit [Post.create!(title: "new")] == Post.list["posts"]'
            bin/rails db:migrate VERSION=0"""),
    "drizzle": Framework(
        new_project=f"cp '{ROOT}/build/drizzle/package.json' . && ln -s '{ROOT}/build/drizzle/node_modules' .",
        script="examples.ts", check=r'(await import("node:assert/strict")).deepEqual(\1, \2);',
        run_script="npx tsx examples.ts", tests_passed=r"pass 1\n"),
}


class Project:
    """A directory, and a shell in it that reaches the cluster as the role that the manual creates."""

    def __init__(self, directory, cluster):
        [make_template] = recipes_under("Databases without a superuser", "getting-started/clients.md", "sh")
        cluster.run("bash", "-ec", make_template)
        self.directory, programs = directory / "blog", directory / "bin"
        self.directory.mkdir()
        programs.mkdir()
        (programs / "python").symlink_to(sys.executable)
        self.environment = cluster.environment() | {
            "PGUSER": "blog", "npm_config_offline": "true", "npm_config_cache": str(directory / "npm")}
        self.environment["PATH"] = f"{programs}:{self.environment['PATH']}"
        self.printed = ""

    def run(self, commands):
        done = subprocess.run(["bash", "-ec", commands], cwd=self.directory, env=self.environment, encoding="utf-8",
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, f"{commands}\n{done.stdout}"
        self.printed += done.stdout

    def write(self, name, code, append=False):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(path.read_text("utf-8") + code if append else code, "utf-8")

    def follow(self, guide, framework):
        """Runs each shell block, and saves each block that names its file. The rest then run as one script."""
        examples = ""
        for language, code in re.findall(r"^```(\w+).*?\n(.*?)^```$", guide, re.MULTILINE | re.DOTALL):
            if language == "sh":
                self.run(code)
            elif file := re.match(r"(?:#|//|--) (Add to )?(\S+\.\w+)\n", code):
                self.write(file[2], code, append=bool(file[1]))
            else:
                examples += code
        script, checks = re.subn(r"^ *(.*?);? +(?:#|//) → (.*)", framework.check, examples, flags=re.MULTILINE)
        assert checks == guide.count("→") > 0
        self.write(framework.script, script)
        self.run(framework.run_script)


@pytest.mark.parametrize("name", [page.stem for page in sorted(ROOT.glob("docs/frameworks/*.md"))])
def test_following_the_guide(make_cluster, tmp_path, name):
    if name == "drizzle":
        run_outside_make("make", "--silent", "build/drizzle/node_modules")
    framework, project = FRAMEWORKS[name], Project(tmp_path, make_cluster())
    project.run(framework.new_project)
    project.follow((ROOT / f"docs/frameworks/{name}.md").read_text("utf-8"), framework)
    assert re.search(framework.tests_passed, project.printed), project.printed
    project.run(framework.afterwards)
