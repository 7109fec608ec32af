# The demo, the test suites and the linters. docs/reference/development.md describes them.
# T narrows a suite or a linter to the tests or files that it names.

export PG_CONFIG
PYTHON = /usr/bin/python3
JOBS := $(shell nproc)
IN_PARALLEL = --no-print-directory --jobs=$(JOBS) --output-sync=target
BUILD_QUIETLY = echo 'Building the extension' && $(MAKE) $(IN_PARALLEL) --silent all
# These suites compare plans and waits, which autovacuum could change at any moment.
WITH_CLUSTER = scripts/with-cluster -c fsync=off -c autovacuum=off

# Longest first, so that the cores finish together.
SUITES = test-server test-cluster test-unit test-pgtap test-regress test-isolation
INSTALL_SUITES = test-newest test-packages
LINTERS = lint-tidy lint-format lint-layers lint-shell lint-python lint-plpgsql

.PHONY: demo test run-suites everything run-everything lint $(SUITES) $(INSTALL_SUITES) test-pg-upgrade $(LINTERS) format reference

demo:
	@scripts/install-packages build
	+@$(BUILD_QUIETLY)
	@scripts/with-cluster scripts/demo

# Each suite or linter that passes leaves a file here, so that the last line can name those that did not.
PASSED = build/passed
$(PASSED)/%: %
	@touch $@

# $(call run_all,targets) carries on past failures. $(call report,targets) must be in a later rule's recipe.
run_all = rm -rf $(PASSED) && mkdir -p $(PASSED) && { $(MAKE) $(IN_PARALLEL) --keep-going $(1:%=$(PASSED)/%) || true; }
failed = $(filter-out $(shell ls $(PASSED)),$(1))
report = $(if $(call failed,$(1)),$(error FAILED: $(call failed,$(1))),@echo 'All passed: $(1)')

test: run-suites
	$(call report,$(SUITES))

run-suites:
	@scripts/install-packages build test
	+@$(BUILD_QUIETLY)
	+@$(call run_all,$(SUITES))

# What .ci/run checks.
EVERYTHING = $(firstword $(SUITES)) $(INSTALL_SUITES) $(LINTERS) $(filter-out $(firstword $(SUITES)),$(SUITES))

everything: run-everything
	$(call report,$(EVERYTHING))

run-everything:
	+@$(call run_all,$(EVERYTHING))

reference: all
	$(WITH_CLUSTER) -e tagging psql -X -f scripts/reference.sql > build/functions.md
	mv build/functions.md docs/reference/

test-unit:
	cmake -S . -B build/unit -G Ninja --log-level=WARNING -DPG_CONFIG=$(PG_CONFIG) -DTAGGING_SANITIZE=ON \
	    -DCMAKE_CXX_FLAGS='$(WERROR)' -DCMAKE_UNITY_BUILD=$(if $(SEPARATELY),OFF,ON) -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
	cmake --build build/unit --target unit_tests --parallel $(JOBS)
	build/unit/unit_tests --gtest_brief=1 $(if $(T),--gtest_filter='$(T)')

# $(call run_and_show_diffs,driver and options,tests,output directory)
run_and_show_diffs = $(if $(2),mkdir -p $(3) && $(WITH_CLUSTER) $(1) $(2) || { cat $(3)/regression.diffs; exit 1; })

test-regress: all
	$(call run_and_show_diffs,$(top_builddir)/src/test/regress/pg_regress --bindir='$(bindir)' \
	    $(REGRESS_OPTS),$(or $(T),$(REGRESS)),$(BUILD)/regress)

test-isolation: all
	$(call run_and_show_diffs,$(top_builddir)/src/test/isolation/pg_isolation_regress --bindir='$(bindir)' \
	    $(ISOLATION_OPTS),$(or $(T),$(ISOLATION)),$(BUILD)/isolation)

test-pgtap: all
	$(WITH_CLUSTER) -e tagging -e pgtap pg_prove $(if $(T),$(T:%=test/pgtap/%.sql),test/pgtap/*.sql)

PYTEST = $(PYTHON) -m pytest $(if $(T),-k '$(T)')
OWN_SUITES = sharding* packages pg_upgrade

test-server: all
	$(PYTEST) $(OWN_SUITES:%=--ignore-glob="*/test_%.py")

# test_bridge.py builds this.
%/bridge_probe.so: test/server/bridge_probe.cpp src/pg/bridge.cpp
	$(CXX) $(CXXFLAGS) $(CPPFLAGS) -shared -o $@ $^

# test_frameworks.py installs this.
build/drizzle/node_modules: $(wildcard test/server/drizzle/package*.json)
	mkdir -p $(@D)
	cp $^ $(@D)
	npm ci --prefix $(@D) --cache $(@D)/cache --ignore-scripts --no-audit --no-fund

test-cluster: all
	$(PYTEST) test/server/test_sharding*.py

test-packages: all
	$(PYTEST) test/server/test_packages.py

NEWEST = 18
NEW_PG_CONFIG = $(or $(shell scripts/find-server $(NEWEST)),$(error PostgreSQL $(NEWEST) is not to be had))
# The tests that lean most on the server's internals, its stored forms and its ICU.
ON_NEWEST = test_unicode or test_stored_forms or test_install or test_coexistence or test_tagset_index \
    or test_small_tenants or test_an_old_snapshot or test_races or test_host_session

test-newest: all
	$(MAKE) --no-print-directory PG_CONFIG=$(NEW_PG_CONFIG) test-pgtap test-regress test-isolation
	$(MAKE) --no-print-directory PG_CONFIG=$(NEW_PG_CONFIG) test-server T='$(ON_NEWEST)'
	$(MAKE) --no-print-directory test-pg-upgrade

test-pg-upgrade: all
	NEW_PG_CONFIG=$(NEW_PG_CONFIG) $(PYTEST) test/server/test_pg_upgrade.py

# $(call sources,pattern): the project's files with such a name, committed or not.
sources = $(shell find . \( -name build -o -name .git \) -prune -o -type f -name '$(1)' -printf '%P\n' | sort)
scripts_run_by = $(shell grep -rlE '^\#!.*$(1)' .ci scripts $(wildcard bench examples test))
CXX_FILES = $(or $(T),$(call sources,*.cpp) $(call sources,*.h))
PYTHON_FILES = $(sort $(call sources,*.py) $(call scripts_run_by,python3))

lint: $(LINTERS)

format:
	clang-format -i $(CXX_FILES)

lint-format:
	@clang-format --dry-run --Werror $(CXX_FILES)

# Nearly all of clang-tidy's time goes to the libraries' headers, so it too is given joined units.
# A target a unit, so that make spreads them over the cores. Headers are checked through their users.
TEST_SOURCES = $(filter test/unit/%.cpp test/fuzz/%.cpp,$(CXX_FILES))
TIDY_UNITS = $(UNITS) build/units/tests.cpp $(filter-out $(SOURCES) $(TEST_SOURCES) %.h,$(CXX_FILES))

lint-tidy: $(addprefix tidy/,$(if $(T),$(filter %.cpp,$(T)),$(TIDY_UNITS)))
tidy/%.cpp: %.cpp
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- -std=c++20 -D_GNU_SOURCE -fno-caret-diagnostics -I. $(PG_CPPFLAGS) -isystem $(includedir)

.PHONY: build/units/tests.cpp
build/units/tests.cpp:
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(TEST_SOURCES) > $@

lint-layers:
	$(PYTHON) scripts/check-layers

lint-shell:
	shellcheck $(call scripts_run_by,sh$$)

lint-python:
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(PYTHON) -m mypy $(filter-out test/%,$(PYTHON_FILES))

lint-plpgsql: all
	for extension in $(EXTENSION); do \
	    $(WITH_CLUSTER) -e $$extension -e plpgsql_check psql -Xq -f scripts/check_plpgsql.sql || exit; \
	done
