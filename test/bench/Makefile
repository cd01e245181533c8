# The benchmark's lower limit, as a module of its own.
MODULES = clock_only
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
