// The writer's side of the ledger: a transaction holds its first ticket of each guard until it
// ends.
#pragma once

#include "core/settled/holder.h"
#include "pg/polling/ledger_store.h"

namespace snowid {

extern Holder<ServerLedger> holder;
// The latest time in a Snowflake or a Flake of this transaction.
extern int64_t latest_held_ms;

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
