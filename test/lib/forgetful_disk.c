// Preloaded into a test server, keeps what each write replaces until the file is flushed, so that a
// test can take back what a loss of power would.
//
// For a file with inode N, the folder SNOWID_DISK has a hard link N, which follows the file through
// renames, and N.undo. Each record of that is an offset, a length and the old bytes.
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.*): glibc has no snprintf_s
static void name_for(int file, const char* suffix, char name[PATH_MAX]) {
  struct stat status;
  if (fstat(file, &status) != 0) abort();
  snprintf(name, PATH_MAX, "%s/%ju%s", getenv("SNOWID_DISK"), (uintmax_t)status.st_ino, suffix);
}

static void keep_old_bytes(int file, off_t offset, size_t length) {
  char name[PATH_MAX];
  char open_file[32];
  name_for(file, "", name);
  snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", file);
  linkat(AT_FDCWD, open_file, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
  const int readable = open(name, O_RDONLY);
  if (readable < 0) return;  // it has been deleted

  // Past the end of the file, the old bytes are zeros.
  const size_t size = 2 * sizeof(uint64_t) + length;
  uint64_t* record = calloc(1, size);
  if (record == NULL || pread(readable, record + 2, length, offset) < 0) abort();
  record[0] = offset;
  record[1] = length;
  name_for(file, ".undo", name);
  const int undo = open(name, O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (write(undo, record, size) != (ssize_t)size) abort();
  close(undo);
  close(readable);
  free(record);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.*)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
ssize_t pwrite(int file, const void* bytes, size_t length, off_t offset) {
  keep_old_bytes(file, offset, length);
  return syscall(SYS_pwrite64, file, bytes, length, offset);
}

ssize_t pwritev(int file, const struct iovec* parts, int count, off_t offset) {
  size_t length = 0;
  for (int i = 0; i < count; ++i) length += parts[i].iov_len;
  keep_old_bytes(file, offset, length);
  return syscall(SYS_pwritev, file, parts, count, offset, 0);
}

// The real disk need not be asked, as the machine stays on.
int fsync(int file) {
  char name[PATH_MAX];
  name_for(file, ".undo", name);
  const int undo = open(name, O_WRONLY | O_TRUNC);
  return undo < 0 ? 0 : close(undo);
}

int fdatasync(int file) { return fsync(file); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
