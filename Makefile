EXTENSION = tagging tagging_proxy
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" tagging.control)

PG_CONFIG ?= pg_config

# Each server has a directory for what was compiled against its headers. MODULE_big could not link into one.
SERVER_ID := $(firstword $(shell $(PG_CONFIG) --includedir-server 2>/dev/null | cksum))
BUILD = build/pg$(MAJORVERSION)-$(SERVER_ID)
MODULES = $(BUILD)/tagging

# Each folder of src/ is compiled as one unit. That takes a quarter of the time, and lets calls within it be inlined.
# "SEPARATELY = yes", here or in an untracked local.mk, compiles file by file, which suits small edits.
-include local.mk
SOURCES = $(sort $(wildcard src/*/*.cpp src/*/*/*.cpp))
UNITS = $(patsubst src/%/,build/units/%.cpp,$(sort $(wildcard src/*/)))
OBJS = $(if $(SEPARATELY),$(SOURCES:src/%.cpp=$(BUILD)/%.o),$(UNITS:build/units/%.cpp=$(BUILD)/%.o))

DATA_built = $(EXTENSION:%=%--$(EXTVERSION).sql) $(EXTENSION:%=%--0.1.0--$(EXTVERSION).sql)
EXTRA_CLEAN = build

REGRESS = $(basename $(notdir $(sort $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=tagging --encoding=UTF8 --outputdir=$(BUILD)/regress
ISOLATION = $(basename $(notdir $(sort $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=tagging --encoding=UTF8 --inputdir=test/isolation --outputdir=$(BUILD)/isolation

PG_CPPFLAGS = -Isrc -isystem $(includedir_server) $(ICU_CFLAGS)
PG_CXXFLAGS = -std=c++20 -fvisibility=hidden -fvisibility-inlines-hidden -Wextra -MMD -MP $(WERROR) $(CFLAGS_SL)
# A server's flags may ask for link-time optimization. With [[gnu::flatten]] that runs for ever, and it gains nothing.
PG_CXXFLAGS += -fno-lto
# The server's own ICU, if it has one, so that a process never holds two.
SHLIB_LINK = $(or $(ICU_LIBS),-licuuc)

# PG_CXXFLAGS does not reach the bitcode step, and the JIT has nothing to gain from inlining us.
override with_llvm = no

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))

# "make demo" and "make test" must be able to start on a machine that has no PostgreSQL yet.
ifeq ($(PGXS),)
all install uninstall installcheck clean:
	$(error $(PG_CONFIG) leads to no server development files: run scripts/install-packages build, or set PG_CONFIG)
else
include $(PGXS)
endif

# A server from conda has its compiler beside it, which need not be on PATH.
CXX := $(or $(wildcard $(bindir)/$(CXX)),$(CXX))

# A script is the parts in some folders of sql/, each folder's in name order. Those of api, service and privileges can
# run again, so an update needs steps of its own only for types, tables and what has gone.
parts = $(foreach prefix,$(1),$(sort $(wildcard sql/$(prefix)*.sql)))
# The folders are named too, since their times change when they lose a part.
ALL_PARTS = $(wildcard sql/*/*.sql sql/update/*/*/*.sql)
$(DATA_built): $(ALL_PARTS) $(sort $(dir $(ALL_PARTS))) Makefile
	cat $(PARTS) > $@

tagging--$(EXTVERSION).sql: PARTS = $(call parts,setup/ schemas/ types/ tables/ api/ service/ privileges/)

# A part named *.new.sql holds only what 0.1.0 lacks, so the update runs it as it is.
tagging--0.1.0--$(EXTVERSION).sql: PARTS = $(call parts,setup/ update/0.1.0/types/ types/*.new \
    update/0.1.0/api/ update/0.1.0/service/ tables/*.new api/ service/ update/0.1.0/cleanup/ privileges/)

# The router has the types and the declarations of api, which its own parts turn into calls to the shards.
ROUTING = api/ proxy/[1-8] privileges/1 proxy/9 privileges/9
tagging_proxy--$(EXTVERSION).sql: PARTS = $(call parts,setup/ schemas/ types/ proxy/0 $(ROUTING))

tagging_proxy--0.1.0--$(EXTVERSION).sql: PARTS = $(call parts,setup/ update/0.1.0/types/ types/*.new \
    update/0.1.0/api/ update/0.1.0/proxy/ proxy/*.new $(ROUTING) update/0.1.0/routes/)

# A folder's time changes when it gains or loses a file.
.PRECIOUS: $(UNITS)
.SECONDEXPANSION:
build/units/%.cpp: src/% $$(wildcard src/$$*/*/)
	@mkdir -p $(@D)
	@printf '#include "%s"\n' $(patsubst src/%,%,$(filter src/$*/%,$(SOURCES))) > $@

$(OBJS): $(BUILD)/%.o: $(if $(SEPARATELY),src,build/units)/%.cpp
	@mkdir -p $(@D)
	$(COMPILE.cc) -o $@ $<

$(MODULES)$(DLSUFFIX): $(OBJS)
	$(CXX) $(CXXFLAGS) -shared -o $@ $^ $(LDFLAGS) $(LDFLAGS_SL) $(SHLIB_LINK)

# PGXS would look for the module under its path in the build.
uninstall: uninstall-module
uninstall-module:
	rm -f '$(DESTDIR)$(pkglibdir)/tagging$(DLSUFFIX)'

# The latest commit as PGXN takes it, and this build as a Debian package. Both land in build/.
dist:
	@mkdir -p build
	git archive --prefix=tagging-$(EXTVERSION)/ --output=build/tagging-$(EXTVERSION).zip HEAD

deb: all
	scripts/make-deb $(EXTVERSION) build

.PHONY: uninstall-module dist deb
.DELETE_ON_ERROR:

-include $(OBJS:.o=.d)
include scripts/tasks.mk
include bench/tasks.mk
include test/fuzz/tasks.mk
