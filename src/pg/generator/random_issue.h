// Issues ULIDs and UUIDs, which a ticket orders and random bits keep unique.
#pragma once

#include "pg/generator/shared.h"
#include "pg/support/datums.h"
#include "pg/support/entropy.h"

namespace snowid {

uint64_t issue_random_ticket(RandomGuard& guard);

template <class Format>
[[gnu::always_inline]] inline Datum issue_random_id(RandomFormat format) {
  // The processor finishes all earlier work before it reads the clock or swaps, so this comes
  // first.
  void* id = palloc(sizeof(typename Format::Id));
  const auto random = random_value<uint64_t>();
  RandomGuard& guard = shared().random_guards[static_cast<size_t>(format)];
  uint64_t ticket = claim_in_same_ms(guard, [] { return clock_ms(); });
  if (unlikely(ticket == 0)) ticket = issue_random_ticket(guard);
  return PointerGetDatum(new (id) typename Format::Id(Format::from_ticket(ticket, random)));
}

}  // namespace snowid
