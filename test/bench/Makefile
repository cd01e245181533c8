# The benchmark's lower limits, and the clock of the server that Callgrind runs.
MODULES = clock_only steady_clock
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
