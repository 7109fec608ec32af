# Fuzzes every target at once, or those that T names, for FUZZ_SECONDS. It needs clang.
# What it learns stays in build/fuzz/TARGET, and an input that fails is saved beside that.

FUZZ_SECONDS = 600
FUZZ_TARGETS = $(or $(T),$(notdir $(wildcard test/fuzz/seeds/*)))

.PHONY: fuzz fuzzer

fuzz: fuzzer
	@$(MAKE) --no-print-directory --jobs --keep-going $(FUZZ_TARGETS:%=fuzz/%)

fuzzer:
	@scripts/install-packages fuzz
	cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DPG_CONFIG=$(PG_CONFIG) -DCMAKE_CXX_COMPILER=clang++ \
	    -DCMAKE_UNITY_BUILD=ON -DTAGGING_SANITIZE=ON -DTAGGING_FUZZ=ON
	cmake --build build/fuzz --target fuzzer --parallel $(JOBS)

fuzz/%:
	@mkdir -p build/fuzz/$*
	@TAGGING_FUZZ_TARGET=$* build/fuzz/fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=60 -max_len=8192 \
	    -artifact_prefix=build/fuzz/$*- build/fuzz/$* test/fuzz/seeds/$* > build/fuzz/$*.log 2>&1 \
	    || { tail -n 40 build/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 build/fuzz/$*.log)"
