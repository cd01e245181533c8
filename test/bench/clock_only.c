// Floors for the benchmark: functions that do only a part of what any generator must.
#include <postgres.h>
// postgres.h comes first.
#include <fmgr.h>
#include <time.h>

PG_MODULE_MAGIC;

static uint64 read_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec + now.tv_nsec;
}

PG_FUNCTION_INFO_V1(clock_only);
Datum clock_only(PG_FUNCTION_ARGS) {
  (void)fcinfo;
  PG_RETURN_UINT64(read_clock());
}

PG_FUNCTION_INFO_V1(clock_in_uuid);
Datum clock_in_uuid(PG_FUNCTION_ARGS) {
  uint64* id = palloc(2 * sizeof *id);
  (void)fcinfo;
  id[0] = id[1] = read_clock();
  PG_RETURN_POINTER(id);
}

// A ULID but for its order.
PG_FUNCTION_INFO_V1(clock_and_random);
Datum clock_and_random(PG_FUNCTION_ARGS) {
  static uint64 words[1024];
  static size_t used;
  uint64* id = palloc(2 * sizeof *id);
  const size_t next = used++ % lengthof(words);
  (void)fcinfo;
  if (next == 0 && !pg_strong_random(words, sizeof words)) elog(ERROR, "no random bytes");
  id[1] = words[next];
  id[0] = read_clock();
  PG_RETURN_POINTER(id);
}
