// The writer's side of the ledger: a transaction holds its first ticket of each guard until it
// ends.
#pragma once

#include "core/settled/holder.h"
#include "pg/polling/ledger_store.h"

namespace snowid {

extern Holder<ServerLedger> holder;

// The latest time in a Snowflake or a Flake of this transaction, and the horizon that was past it.
struct HeldTimes {
  int64_t latest_ms;
  int64_t horizon_ms;
};
extern HeldTimes held_times;

struct HoldPlace {
  ServerLedger::Hold& hold;
  uint64_t commit_count;
};
HoldPlace find_hold();

// `claim` takes a ticket from the guard itself.
template <class Claim>
uint64_t take_first_ticket(size_t guard, const Word& last_ticket, Claim claim) {
  const HoldPlace place = find_hold();
  return holder.take_first(place.hold, guard, last_ticket.load(), place.commit_count, claim);
}

}  // namespace snowid
