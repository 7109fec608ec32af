EXTENSION = tagging tagging_proxy
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" tagging.control)

MODULE_big = tagging

# A folder is compiled as one unit. That takes a quarter of the time, and lets calls within it be inlined.
# "SEPARATELY = yes", here or in an untracked local.mk, compiles file by file, which suits small edits.
-include local.mk
SOURCES = $(sort $(wildcard src/*/*.cpp))
UNITS = $(patsubst src/%/,build/units/%.cpp,$(sort $(dir $(SOURCES))))
OBJS = $(patsubst %.cpp,%.o,$(if $(SEPARATELY),$(SOURCES),$(UNITS)))

DATA_built = $(EXTENSION:%=%--$(EXTVERSION).sql)
EXTRA_CLEAN = $(SOURCES:.cpp=.o) $(SOURCES:.cpp=.d) build

REGRESS = $(basename $(notdir $(sort $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=tagging --encoding=UTF8 --outputdir=build/regress
ISOLATION = $(basename $(notdir $(sort $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=tagging --encoding=UTF8 --inputdir=test/isolation --outputdir=build/isolation

PG_CPPFLAGS = -Isrc -isystem $(includedir_server) $(shell pkg-config --cflags icu-uc)
PG_CXXFLAGS = -std=c++20 -fvisibility=hidden -fvisibility-inlines-hidden -Wextra -MMD -MP $(WERROR)
SHLIB_LINK = -lstdc++ -lm $(shell pkg-config --libs icu-uc)

# PG_CXXFLAGS does not reach the bitcode step, and the JIT has nothing to gain from inlining us.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))

# "make demo" and "make test" must be able to start on a machine that has no PostgreSQL yet.
ifeq ($(PGXS),)
all install installcheck clean:
	$(error $(PG_CONFIG) leads to no server development files: run scripts/install-packages build, or set PG_CONFIG)
else
include $(PGXS)
endif

parts = $(sort $(wildcard sql/$(1)*.sql))
tagging--$(EXTVERSION).sql: $(call parts,install/)
	cat $^ > $@

# The router's script is the real one, which its own parts then turn into calls to the shards.
tagging_proxy--$(EXTVERSION).sql: $(call parts,install/[01]) $(call parts,proxy/0) \
        $(filter-out %_dump.sql,$(call parts,install/[2-9])) $(call parts,proxy/[1-9])
	cat $^ > $@

# A folder's time changes when it gains or loses a file.
.PRECIOUS: $(UNITS)
build/units/%.cpp: src/%
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(patsubst src/%,%,$(filter src/$*/%,$(SOURCES))) > $@

# Objects compiled against one server's headers are of no use to another.
SERVER_STAMP = build/server$(subst /,-,$(includedir_server))
$(OBJS): $(SERVER_STAMP)
$(SERVER_STAMP):
	@mkdir -p build && rm -f build/server-* && touch $@

-include $(OBJS:.o=.d)
include scripts/tasks.mk
include bench/tasks.mk
