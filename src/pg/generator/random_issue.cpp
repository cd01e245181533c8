#include "pg/generator/random_issue.h"

#include "pg/generator/settings.h"

namespace snowid {

uint64_t issue_random_ticket(RandomGuard& guard, RandomReading seen) {
  const RandomStep step =
      claim_random_ticket(guard, seen, settings.max_drift_ms, clock_ms, random_value<uint64_t>);
  if (step.followed_back_ms != 0) {
    ereport(LOG,
            errmsg("the clock stepped back by " INT64_FORMAT " ms, so new ULIDs and UUIDs sort "
                   "before earlier ones",
                   step.followed_back_ms));
  }
  return step.ticket;
}

uint64_t issue_first_random_ticket(RandomFormat format) {
  RandomGuard& guard = random_guard(format);
  const uint64_t ticket = take_first_ticket(guard_number(format), guard.last_ticket,
                                            [&] { return issue_random_ticket(guard); });
  holder.count(guard_number(format));
  return ticket;
}

}  // namespace snowid
