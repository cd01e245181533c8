// A floor for the benchmark: the least that any generator in a library must do.
#include <postgres.h>
// postgres.h comes first.
#include <fmgr.h>
#include <time.h>

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(clock_only);
Datum clock_only(PG_FUNCTION_ARGS) {
  struct timespec now;
  (void)fcinfo;
  clock_gettime(CLOCK_REALTIME, &now);
  PG_RETURN_UINT64(now.tv_sec + now.tv_nsec);
}
