// Preloaded into a test server, moves its wall clock as the file SNOWID_CLOCK_FILE says.
// PostgreSQL reads the clock in signal handlers, so a reading must neither lock nor allocate.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// The test fills the idle setting and then switches to it, so nobody reads half of one.
struct clock_file {
  struct setting {
    int64_t runs;  // 0 stops the clock
    int64_t added_ns;
  } settings[2];
  _Atomic uint8_t in_use;
};

static const struct clock_file* file;
static int (*true_clock)(clockid_t, struct timespec*);

static void map_clock_file(void) {
  true_clock = dlsym(RTLD_NEXT, "clock_gettime");
  const char* path = getenv("SNOWID_CLOCK_FILE");
  const int descriptor = path != NULL ? open(path, O_RDONLY) : -1;
  file = mmap(NULL, sizeof *file, PROT_READ, MAP_SHARED, descriptor, 0);
  if (file == MAP_FAILED) abort();
  close(descriptor);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec* now) {
  const int64_t second_ns = 1000000000;
  if (file == NULL) map_clock_file();  // the postmaster gets here before it handles signals
  const int status = true_clock(clock, now);
  if (clock != CLOCK_REALTIME) return status;
  const struct setting setting = file->settings[file->in_use];
  const int64_t ns = setting.runs * (now->tv_sec * second_ns + now->tv_nsec) + setting.added_ns;
  *now = (struct timespec){ns / second_ns, ns % second_ns};
  return status;
}

int gettimeofday(struct timeval* now, void* zone) {
  struct timespec precise;
  (void)zone;
  const int status = clock_gettime(CLOCK_REALTIME, &precise);
  *now = (struct timeval){precise.tv_sec, precise.tv_nsec / 1000};
  return status;
}

time_t time(time_t* copy) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (copy != NULL) *copy = now.tv_sec;
  return now.tv_sec;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
