// The worker id of this session, and where it comes from.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

constexpr int64_t kNoWorkerId = -1;

struct WorkerId {
  int64_t value;
  const char* source;
  bool is_automatic = false;  // it is narrowed to fit any layout

  // Why there is no value.
  int error_code = 0;
  const char* problem = nullptr;
  const char* detail = nullptr;
  const char* hint = nullptr;
};

void define_worker_id();

// `function` is any function of the extension.
WorkerId find_worker_id(Oid function);

// Fails unless there is a worker id, and it fits in `bits` or is automatic.
WorkerId require_worker_id(Oid function, int bits);

// The generator's copy. It turns to kNoWorkerId whenever the id may have changed.
extern int64_t known_worker_id;

}  // namespace snowid
