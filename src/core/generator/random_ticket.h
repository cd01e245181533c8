// Tickets for ULIDs and UUIDs: `unix_ms << 16 | counter`. Random bits keep these IDs unique, so the
// ticket only orders them. It never waits, and it may follow the clock back.
#pragma once

#include <algorithm>
#include <atomic>

#include "core/bytes.h"

namespace snowid {

struct RandomGuard {
  std::atomic<uint64_t> last_ticket{};
  // Tells a clock that stepped back from tickets that load carried ahead of it.
  std::atomic<int64_t> latest_clock_ms{};
};

struct RandomStep {
  uint64_t ticket;
  int64_t followed_back_ms;  // not 0 where order was given up
};

// The claim that nearly every call under load makes, as it falls in the millisecond of the last.
// Otherwise it gives 0, since GCC passes an optional through memory.
template <class Clock>
uint64_t claim_in_same_ms(RandomGuard& guard, Clock clock_ms) {
  uint64_t last = guard.last_ticket.load();
  const int64_t now_ms = clock_ms();
  if (static_cast<int64_t>(last >> 16) == now_ms && guard.latest_clock_ms.load() == now_ms &&
      guard.last_ticket.compare_exchange_weak(last, last + 1))
    return last + 1;
  return 0;
}

template <class Clock, class Random>
RandomStep claim_random_ticket(RandomGuard& guard, int64_t max_drift_ms, Clock clock_ms,
                               Random random_word) {
  constexpr int64_t kLastMs = low_bits(48);
  for (uint64_t last = guard.last_ticket.load();;) {
    const int64_t latest_ms = guard.latest_clock_ms.load();
    const int64_t now_ms = std::clamp<int64_t>(clock_ms(), 0, kLastMs);
    const auto last_ms = static_cast<int64_t>(last >> 16);
    const int64_t behind_ms = std::min(latest_ms, last_ms) - now_ms;
    const bool follow = behind_ms > max_drift_ms;

    // A counter starts in its lower half, which leaves 32768 tickets before it carries.
    const uint64_t ticket = now_ms > last_ms || follow ? static_cast<uint64_t>(now_ms) << 16 |
                                                             (random_word() & low_bits(15))
                                                       : last + 1;
    if (!guard.last_ticket.compare_exchange_weak(last, ticket)) continue;
    if (now_ms > latest_ms || follow) guard.latest_clock_ms.store(now_ms);
    return {ticket, follow ? behind_ms : 0};
  }
}

}  // namespace snowid
