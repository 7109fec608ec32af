"""The last line of "make test" and of CI names what failed."""

import os
import subprocess

import pytest

from cluster import ROOT


@pytest.mark.parametrize("suites, status, ending", [
    ("bad good worse", 2, "FAILED: bad worse.  Stop."), ("good", 0, "All passed: good")])
def test_the_last_line_names_each_failed_suite(tmp_path, suites, status, ending):
    rules = tmp_path / "suites.mk"
    rules.write_text("good: ; @echo passed\nbad worse: ; @false\n")
    done = subprocess.run(
        ["make", "--no-print-directory", "everything", f"EVERYTHING={suites}", f"PASSED={tmp_path / 'passed'}"],
        cwd=ROOT, env=os.environ | {"MAKEFILES": str(rules), "MAKEFLAGS": ""},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert done.returncode == status and done.stdout.splitlines()[-1].endswith(ending), done.stdout
