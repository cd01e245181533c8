// Issues the ticket that orders a ULID or a UUID.
#pragma once

#include "pg/generator/settings.h"
#include "pg/generator/shared.h"
#include "pg/support/datums.h"
#include "pg/support/entropy.h"

namespace snowid {

[[gnu::always_inline]] inline uint64_t issue_random_ticket(RandomFormat format) {
  RandomGuard& guard = shared().random_guards[static_cast<size_t>(format)];
  const RandomStep step = claim_random_ticket(
      guard, settings.max_drift_ms, [] { return clock_ms(); },
      [] { return random_value<uint64_t>(); });
  if (unlikely(step.followed_back_ms != 0)) {
    ereport(LOG,
            errmsg("the clock stepped back by " INT64_FORMAT " ms, so new ULIDs and UUIDs sort "
                   "before earlier ones",
                   step.followed_back_ms));
  }
  return step.ticket;
}

}  // namespace snowid
