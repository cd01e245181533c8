// The least that any time-ordered generator must do.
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
  PG_RETURN_INT64(now.tv_sec + now.tv_nsec);
}
