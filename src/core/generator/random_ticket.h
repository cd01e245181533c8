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

struct RandomReading {
  uint64_t last_ticket;
  int64_t latest_clock_ms;
  int64_t now_ms;
};

// The clock comes last, or another backend's newer ticket would look like a clock that is behind.
template <class Clock>
RandomReading read_guard(const RandomGuard& guard, Clock clock_ms) {
  return {guard.last_ticket.load(), guard.latest_clock_ms.load(), clock_ms()};
}

// The claim that nearly every call under load makes, as it falls in the millisecond of the last.
// Otherwise it gives 0, since GCC passes an optional through memory.
inline uint64_t claim_in_same_ms(RandomGuard& guard, RandomReading seen) {
  if (static_cast<int64_t>(seen.last_ticket >> 16) == seen.now_ms &&
      seen.latest_clock_ms == seen.now_ms &&
      guard.last_ticket.compare_exchange_weak(seen.last_ticket, seen.last_ticket + 1))
    return seen.last_ticket + 1;
  return 0;
}

// Reads the clock again only if another backend has claimed a ticket since `seen`.
template <class Clock, class Random>
RandomStep claim_random_ticket(RandomGuard& guard, RandomReading seen, int64_t max_drift_ms,
                               Clock clock_ms, Random random_word) {
  constexpr int64_t kLastMs = low_bits(48);
  for (;; seen = read_guard(guard, clock_ms)) {
    uint64_t last = seen.last_ticket;
    const int64_t latest_ms = seen.latest_clock_ms;
    const int64_t now_ms = std::clamp<int64_t>(seen.now_ms, 0, kLastMs);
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
