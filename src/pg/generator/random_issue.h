// Issues ULIDs and UUIDs, which a ticket orders and random bits keep unique.
#pragma once

#include "pg/generator/holding.h"
#include "pg/generator/shared.h"
#include "pg/support/datums.h"
#include "pg/support/entropy.h"

namespace snowid {

// Only for the formats that can be settled, which UUIDv6 cannot.
constexpr size_t guard_number(RandomFormat format) {
  return kShapeGuards + static_cast<size_t>(format);
}

uint64_t issue_random_ticket(RandomGuard& guard);
uint64_t issue_first_random_ticket(RandomFormat format);

template <class Format>
[[gnu::always_inline]] inline Datum issue_random_id(RandomFormat format) {
  // The processor finishes all earlier work before it reads the clock or swaps, so this comes
  // first.
  void* id = palloc(sizeof(typename Format::Id));
  const auto random = random_value<uint64_t>();
  RandomGuard& guard = random_guard(format);
  const bool is_first = guard_number(format) < kGuards && holder.taken(guard_number(format)) == 0;
  uint64_t ticket = unlikely(is_first) ? issue_first_random_ticket(format)
                                       : claim_in_same_ms(guard, [] { return clock_ms(); });
  if (unlikely(ticket == 0)) ticket = issue_random_ticket(guard);
  return PointerGetDatum(new (id) typename Format::Id(Format::from_ticket(ticket, random)));
}

}  // namespace snowid
