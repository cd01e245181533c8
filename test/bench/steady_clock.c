// Preloaded under Callgrind, which makes a server some fifty times slower. This wall clock moves
// by 200 µs at each reading, so the horizon moves once in a thousand IDs, whatever the machine's
// load. PostgreSQL's own timestamps come from gettimeofday(), and stay true.
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kSecondUs = 1000000, kStepUs = 200 };
static _Atomic int64_t* clock_us;

// In the postmaster, so that all its backends share the one clock.
__attribute__((constructor)) static void start_clock(void) {
  clock_us =
      mmap(NULL, sizeof *clock_us, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (clock_us == MAP_FAILED) abort();
  *clock_us = time(NULL) * kSecondUs;
}

#pragma GCC visibility push(default)  // since PostgreSQL 16, a module's symbols are hidden
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec* now) {
  if (clock != CLOCK_REALTIME || clock_us == NULL)
    return (int)syscall(SYS_clock_gettime, clock, now);
  const int64_t us = atomic_fetch_add(clock_us, kStepUs) + kStepUs;
  *now = (struct timespec){us / kSecondUs, us % kSecondUs * 1000};
  return 0;
}
