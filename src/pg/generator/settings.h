#pragma once

#include <cstdint>
#include <optional>

namespace snowid {

struct Settings {
  int max_drift_ms = 10'000;
  int max_wait_ms = 5'000;
  int cache = 1;
  bool rewrite_time_filters = true;
};
extern Settings settings;

void define_settings();

// Nothing where the setting is junk or this session has lost it.
std::optional<int64_t> worker_id();
const char* worker_id_source();

// Fails unless there is a worker id and it fits in `bits`.
int64_t require_worker_id(int bits);

}  // namespace snowid
