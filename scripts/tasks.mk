# The demo, the test suites and the linters. docs/development.md describes them.
# T narrows a suite or a linter to the tests or files that it names.

export PG_CONFIG
PYTHON = /usr/bin/python3
JOBS := $(shell nproc)
IN_PARALLEL = --no-print-directory --jobs=$(JOBS) --output-sync=target
BUILD_QUIETLY = echo 'Building the extension' && $(MAKE) $(IN_PARALLEL) --silent all
WITH_CLUSTER = scripts/with-cluster -c fsync=off

# Longest first, so that the cores finish together.
SUITES = test-server test-cluster test-unit test-pgtap test-regress test-isolation
LINTERS = lint-format lint-shell lint-python lint-plpgsql lint-tidy

.PHONY: demo test suites lint $(SUITES) $(LINTERS) format

demo:
	@scripts/install-packages build
	+@$(BUILD_QUIETLY)
	@scripts/with-cluster scripts/demo

test:
	@scripts/install-packages build test
	+@$(BUILD_QUIETLY)
	@$(MAKE) $(IN_PARALLEL) --keep-going suites

suites: $(SUITES)

test-unit:
	cmake -S . -B build/unit -G Ninja --log-level=WARNING -DPG_CONFIG=$(PG_CONFIG) -DTAGGING_SANITIZE=ON \
	    -DCMAKE_CXX_FLAGS='$(WERROR)'
	cmake --build build/unit --target unit_tests --parallel $(JOBS)
	build/unit/unit_tests --gtest_brief=1 $(if $(T),--gtest_filter='$(T)')

# $(call run_and_show_diffs,driver and options,tests,output directory)
run_and_show_diffs = $(if $(2),mkdir -p $(3) && $(WITH_CLUSTER) $(1) $(2) || { cat $(3)/regression.diffs; exit 1; })

test-regress: all
	$(call run_and_show_diffs,$(top_builddir)/src/test/regress/pg_regress --bindir='$(bindir)' \
	    $(REGRESS_OPTS),$(or $(T),$(REGRESS)),build/regress)

test-isolation: all
	$(call run_and_show_diffs,$(top_builddir)/src/test/isolation/pg_isolation_regress --bindir='$(bindir)' \
	    $(ISOLATION_OPTS),$(or $(T),$(ISOLATION)),build/isolation)

test-pgtap: all
	$(WITH_CLUSTER) -e tagging -e pgtap pg_prove $(if $(T),$(T:%=test/pgtap/%.sql),test/pgtap/*.sql)

test-server: all
	$(PYTHON) -m pytest --ignore=$(CLUSTER_TESTS) $(if $(T),-k '$(T)')

CLUSTER_TESTS = test/server/test_sharding.py
test-cluster: all
	$(PYTHON) -m pytest $(CLUSTER_TESTS) $(if $(T),-k '$(T)')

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

# A target a file, so that make spreads them over the cores. Headers are checked through their users.
lint-tidy: $(addprefix tidy/,$(filter %.cpp,$(CXX_FILES)))
tidy/%:
	@echo clang-tidy $*
	@clang-tidy --quiet $* -- -std=c++20 -D_GNU_SOURCE -fno-caret-diagnostics $(PG_CPPFLAGS) \
	    -isystem $(includedir)

lint-shell:
	shellcheck $(call scripts_run_by,sh$$)

lint-python:
	$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(PYTHON) -m mypy $(filter-out test/%,$(PYTHON_FILES))

lint-plpgsql: all
	for extension in $(EXTENSION); do \
	    $(WITH_CLUSTER) -e $$extension -e plpgsql_check psql -Xq -f scripts/check_plpgsql.sql || exit; \
	done
