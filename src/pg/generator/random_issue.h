// Issues ULIDs and UUIDs, which a ticket orders and random bits keep unique.
#pragma once

#include "pg/generator/answered.h"
#include "pg/polling/holding.h"
#include "pg/support/datums.h"
#include "pg/support/entropy.h"

namespace snowid {

uint64_t issue_random_ticket(RandomGuard& guard, RandomReading seen);
uint64_t issue_first_random_ticket(FunctionCallInfo fcinfo, RandomFormat format);

// Once a database has been polled for a format, its tickets do not follow the clock back.
uint64_t issue_above_answers(Oid function, RandomFormat format, uint64_t ticket);

// For a ticket that is below one of this transaction's, or below a reader's.
uint64_t hold_low_ticket(Oid function, RandomFormat format, uint64_t ticket);
extern std::array<uint64_t, 3> first_random_tickets;  // at or above this transaction's holds

[[gnu::always_inline]] inline uint64_t issue_random_ticket(RandomGuard& guard) {
  const RandomReading seen = read_guard(guard, [] { return clock_ms(); });
  const uint64_t ticket = claim_in_same_ms(guard, seen);
  return likely(ticket != 0) ? ticket : issue_random_ticket(guard, seen);
}

template <class Format>
[[gnu::always_inline]] inline Datum issue_random_id(FunctionCallInfo fcinfo, RandomFormat format) {
  // The processor finishes all earlier work before it reads the clock or swaps, so this comes
  // first.
  void* id = palloc(sizeof(typename Format::Id));
  const auto random = random_value<uint64_t>();
  const bool is_first = guard_number(format) < kGuards && holder.taken(guard_number(format)) == 0;
  note_call(fcinfo);
  uint64_t ticket = unlikely(is_first) ? issue_first_random_ticket(fcinfo, format)
                                       : issue_random_ticket(random_guard(format));
  if (unlikely(ticket < std::max(first_random_tickets[static_cast<size_t>(format)],
                                 random_ceiling(format).load())))
    ticket = hold_low_ticket(fcinfo->flinfo->fn_oid, format, ticket);
  return PointerGetDatum(new (id) typename Format::Id(Format::from_ticket(ticket, random)));
}

}  // namespace snowid
