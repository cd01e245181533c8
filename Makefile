SOURCE := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
PG_CONFIG ?= pg_config

# These goals install what they need first, so they must work without PostgreSQL.
SCRIPT_GOALS = demo test test-all test-cross soak bench fuzz valgrind lint dist deb

ifneq ($(filter portable $(SCRIPT_GOALS),$(MAKECMDGOALS)),)

.PHONY: $(SCRIPT_GOALS)
.NOTPARALLEL:
$(SCRIPT_GOALS):
	@PG_CONFIG='$(PG_CONFIG)' $(SOURCE)/scripts/$@

.PHONY: portable
portable:
	$(SOURCE)/scripts/portable > snowid-portable.sql
	$(SOURCE)/scripts/portable tle > snowid-tle.sql

# Other goals on the same command line, as in "make clean test".
$(filter-out portable $(SCRIPT_GOALS),$(MAKECMDGOALS)):
	@$(MAKE) -f $(SOURCE)/Makefile $@
.PHONY: $(MAKECMDGOALS)

else

EXTENSION = snowid
EXTVERSION := $(shell $(SOURCE)/scripts/version)
MODULE_big = snowid

from_source = $(patsubst $(SOURCE)/%,%,$(sort $(wildcard $(addprefix $(SOURCE)/,$(1)))))
OBJS = $(patsubst %.cpp,%.o,$(call from_source,src/*/*.cpp src/*/*/*.cpp))
UPDATES = $(patsubst from_%.sql,snowid--%--$(EXTVERSION).sql,$(notdir $(call from_source,src/sql/updates/from_*)))
DATA_built = snowid--$(EXTVERSION).sql $(UPDATES)
REGRESS = $(basename $(notdir $(call from_source,sql/*.sql)))
REGRESS_OPTS = --inputdir=$(SOURCE) --load-extension=snowid --encoding=UTF8
TAP_TESTS = 1
PROVE_TESTS = test/t/*.pl
TAP_HELPERS = movable_clock.so forgetful_disk.so check_history snowid-portable.sql snowid-tle.sql
EXTRA_CLEAN = build $(TAP_HELPERS)
.DELETE_ON_ERROR:

# No exceptions and no RTTI, so the library needs no C++ run time.
LANGUAGE_FLAGS = -std=c++20 -fno-exceptions -fno-rtti -fvisibility=hidden
PG_CPPFLAGS = -I$(SOURCE)/src -isystem $(shell $(PG_CONFIG) --includedir-server)
PG_CXXFLAGS = $(LANGUAGE_FLAGS) -Wextra -Wshadow -Wno-missing-field-initializers
SHLIB_LINK = -lcrypto

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's server headers are missing: install postgresql-server-dev-NN, or set PG_CONFIG)
endif
include $(PGXS)
PROVE_FLAGS = -I test/lib --directives # here, since PGXS empties it

# Or each new connection would search all the server's libraries for our own functions.
ifeq ($(PORTNAME),linux)
SHLIB_LINK += -Wl,-Bsymbolic-functions
endif

# PGXS gives the bitcode none of our flags, tracks no headers, and makes no folders in a VPATH build.
BITCODE_CXXFLAGS += $(LANGUAGE_FLAGS)
$(OBJS) $(OBJS:.o=.bc): $(wildcard $(SOURCE)/src/*/*.h $(SOURCE)/src/*/*/*.h) $(SOURCE)/Makefile
$(shell mkdir -p $(sort $(dir $(OBJS))))

$(DATA_built) snowid-portable.sql snowid-tle.sql: $(shell find $(SOURCE)/src/sql -type f)
snowid--$(EXTVERSION).sql:
	$(SOURCE)/src/sql/assemble extension install/extension.sql > $@
$(UPDATES): snowid--%--$(EXTVERSION).sql:
	$(SOURCE)/src/sql/assemble extension updates/from_$*.sql $* > $@

.PHONY: tap_helpers
installcheck tap_helpers: $(TAP_HELPERS)
installcheck: export TESTDIR = $(CURDIR)
snowid-portable.sql snowid-tle.sql: snowid-%.sql:
	$(SOURCE)/scripts/portable $* > $@
# Not with the server's compiler, which may have the headers of an older C library.
movable_clock.so forgetful_disk.so: %.so: $(SOURCE)/test/lib/%.c
	cc -O2 -D_GNU_SOURCE -Wall -Wextra $(COPT) -shared -fPIC -o $@ $< -ldl
check_history: $(SOURCE)/test/lib/check_history.cpp
	c++ -O2 -Wall -Wextra $(COPT) -std=c++20 -I$(SOURCE)/src -o $@ $<

endif
