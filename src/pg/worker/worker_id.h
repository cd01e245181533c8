// The worker id of this session, and where it comes from.
#pragma once

#include <cstdint>

namespace snowid {

constexpr int64_t kNoWorkerId = -1;

struct WorkerId {
  int64_t value;
  const char* source;

  // Why there is no value.
  int error_code = 0;
  const char* problem = nullptr;
  const char* detail = nullptr;
  const char* hint = nullptr;
};

void define_worker_id();

WorkerId find_worker_id();

// Fails unless there is a worker id and it fits in `bits`.
int64_t require_worker_id(int bits);

// The generator's copy. It turns to kNoWorkerId whenever the id may have changed.
extern int64_t known_worker_id;

}  // namespace snowid
