#include "pg/generator/random_issue.h"

#include "pg/generator/answered.h"
#include "pg/generator/settings.h"

namespace snowid {

std::array<uint64_t, 3> first_random_tickets{};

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

// A later answer may reach up to the transaction's own first ticket, so that is a floor too.
uint64_t issue_above_answers(Oid function, RandomFormat format, uint64_t ticket) {
  uint64_t& own_first = first_random_tickets[static_cast<size_t>(format)];
  const uint64_t answered = highest_answer(function, guard_number(format));
  if (answered == 0) own_first = 0;
  const uint64_t floor = std::max(answered, own_first);
  while (ticket < floor) {
    const int64_t behind_ms = static_cast<int64_t>(floor >> 16) - clock_ms();
    if (behind_ms > std::max<int64_t>(settings.max_drift_ms, kAnswerLeadMs)) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the clock is %.3f s behind the IDs that a poller has passed",
                     static_cast<double>(behind_ms) / 1000),
              errdetail("A new ULID or UUIDv7 would sort before them, and be missed."),
              errhint("Correct the clock, or raise snowid.max_drift. If the clock is right and was "
                      "once far ahead, a superuser can call snowid_reset()."));
    }
    raise_word(random_guard(format).last_ticket, floor);
    ticket = issue_random_ticket(random_guard(format));
  }
  return ticket;
}

uint64_t issue_first_random_ticket(FunctionCallInfo fcinfo, RandomFormat format) {
  RandomGuard& guard = random_guard(format);
  uint64_t& own_first = first_random_tickets[static_cast<size_t>(format)];
  own_first = 0;
  own_first = take_first_ticket(fcinfo, guard_number(format), guard.last_ticket, [&] {
    return issue_above_answers(fcinfo->flinfo->fn_oid, format, issue_random_ticket(guard));
  });
  holder.count(guard_number(format));
  return own_first;
}

}  // namespace snowid
