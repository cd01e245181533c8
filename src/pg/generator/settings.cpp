#include "pg/generator/settings.h"

#include "core/tick.h"
#include "pg/support/postgres_api.h"
#include "pg/worker/worker_id.h"

namespace snowid {

Settings settings;

void define_settings() {
  // Without it, a library that is first loaded inside a parallel query drops the configured values.
  constexpr int kAnyTime = GUC_ALLOW_IN_PARALLEL;

  define_worker_id();  // first, while snowid.max_drift is still a placeholder
  DefineCustomIntVariable(
      "snowid.max_drift", "Sets how far an ID's time may be ahead of the clock.",
      "0 waits for a clock that is behind.", &settings.max_drift_ms, Settings{}.max_drift_ms, 0,
      INT_MAX, PGC_SIGHUP, kAnyTime | GUC_UNIT_MS, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("snowid.max_wait", "Sets the longest wait for a clock that is behind.",
                          "0 fails at once.", &settings.max_wait_ms, Settings{}.max_wait_ms, 0,
                          INT_MAX, PGC_USERSET, kAnyTime | GUC_UNIT_MS, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("snowid.cache", "Sets how many IDs a backend claims at a time.",
                          "Above 1, IDs of one tick are in order only within a backend.",
                          &settings.cache, Settings{}.cache, 1, 1 << kMostSequenceBits, PGC_SUSET,
                          kAnyTime, nullptr, nullptr, nullptr);
  DefineCustomBoolVariable("snowid.rewrite_time_filters",
                           "Lets a filter on an ID's time use the ID's index and partitions.",
                           nullptr, &settings.rewrite_time_filters, Settings{}.rewrite_time_filters,
                           PGC_USERSET, kAnyTime | GUC_EXPLAIN, nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("snowid");
}

}  // namespace snowid
