#pragma once

namespace snowid {

struct Settings {
  int max_drift_ms = 10'000;
  int max_wait_ms = 5'000;
  int cache = 1;
  bool rewrite_time_filters = true;
};
extern Settings settings;

void define_settings();

}  // namespace snowid
