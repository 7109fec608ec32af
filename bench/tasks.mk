# The benchmark. T names suites or their parts, and BENCH_FLAGS takes the options that "BENCH_FLAGS=--help" lists.

.PHONY: bench bench-report

STOPWATCH = build/bench/stopwatch.so

bench:
	@scripts/install-packages build bench
	@$(MAKE) $(IN_PARALLEL) --silent all $(STOPWATCH)
	@PYTHONPATH=scripts $(PYTHON) bench/run.py $(T) $(BENCH_FLAGS)

bench-report: $(STOPWATCH)
	@PYTHONPATH=scripts $(PYTHON) bench/report.py

$(STOPWATCH): bench/stopwatch.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++20 -O2 -Wall -Wextra -shared -fPIC $< -o $@ $$(pkg-config --cflags --libs libpq)
