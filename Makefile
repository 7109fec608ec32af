EXTENSION = tagging
VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" tagging.control)

MODULE_big = tagging
OBJS = $(patsubst %.cpp,%.o,$(sort $(wildcard src/*/*.cpp)))
DATA_built = tagging--$(VERSION).sql
EXTRA_CLEAN = $(OBJS:.o=.d)

PG_CPPFLAGS = -Isrc -isystem $(includedir_server) $(shell pkg-config --cflags icu-uc)
PG_CXXFLAGS = -std=c++20 -fvisibility=hidden -fvisibility-inlines-hidden -Wextra -MMD -MP $(WERROR)
SHLIB_LINK = -lstdc++ -lm $(shell pkg-config --libs icu-uc)

# PG_CXXFLAGS does not reach the bitcode step, and the JIT has nothing to gain from inlining us.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(DATA_built): $(sort $(wildcard sql/install/*.sql))
	cat $^ > $@

-include $(OBJS:.o=.d)
