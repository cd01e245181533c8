#include "pg/generator/random_issue.h"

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

uint64_t issue_above_answers(Oid function, RandomFormat format, uint64_t ticket) {
  const uint64_t floor = highest_answer(function, format);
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

// Invariant: the hold has a ticket before that is compared with the answers. So either a reader
// meets the hold, or we meet that reader's ceiling.
uint64_t hold_low_ticket(Oid function, RandomFormat format, uint64_t ticket) {
  Word& held = find_hold().hold.first_ticket[guard_number(format)];
  if (ticket < held.load()) held.store(ticket);
  return first_random_tickets[static_cast<size_t>(format)] =
             issue_above_answers(function, format, ticket);
}

uint64_t issue_first_random_ticket(FunctionCallInfo fcinfo, RandomFormat format) {
  RandomGuard& guard = random_guard(format);
  const uint64_t held = take_first_ticket(fcinfo, guard_number(format), guard.last_ticket,
                                          [&] { return issue_random_ticket(guard); });
  const uint64_t ticket = issue_above_answers(fcinfo->flinfo->fn_oid, format, held);
  holder.count(guard_number(format));
  return first_random_tickets[static_cast<size_t>(format)] = ticket;
}

}  // namespace snowid
