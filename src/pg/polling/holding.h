// The writer's side of the ledger: a transaction holds its first ticket of each guard until it
// ends.
#pragma once

#include "core/settled/holder.h"
#include "pg/polling/ledger_store.h"
#include "pg/support/default_calls.h"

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

inline Word& ledger_answer(size_t guard) { return attached_ledger().entry->highest_answer[guard]; }

extern bool is_tied;
void set_tied(bool tied);

// Before each ticket. A cached one may be from before the table's lock.
inline void note_call(FunctionCallInfo fcinfo, bool is_cached = false) {
  if (is_tied && unlikely(is_cached || !is_default_call(fcinfo))) set_tied(false);
}

// `claim` takes a ticket from the guard itself.
template <class Claim>
uint64_t take_first_ticket(FunctionCallInfo fcinfo, size_t guard, const Word& last_ticket,
                           Claim claim) {
  const HoldPlace place = find_hold();
  if (holder.guards().empty() && is_default_call(fcinfo)) set_tied(true);
  return holder.take_first(place.hold, guard, last_ticket.load(), place.commit_count, claim);
}

}  // namespace snowid
