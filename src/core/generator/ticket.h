// The step from the last ticket to the next, for Snowflakes and Flakes.
// A ticket is `unix_tick << sequence_bits | sequence`.
#pragma once

#include <algorithm>

#include "core/bytes.h"
#include "core/tick.h"

namespace snowid {

enum class Verdict : uint8_t { issue, tick_used_up, clock_behind, before_epoch, past_end };

struct Step {
  Verdict verdict;
  uint64_t ticket;
  int64_t time_ms;  // the start of the ticket's tick
  int64_t now_ms;
};

// Invariant: an issued ticket is above `last`, and its time is neither below `floor_ms` nor more
// than `max_drift_ms` ahead of the clock. A used-up tick waits for the next, so load alone never
// carries an ID into the future.
constexpr Step next_ticket(const TicketShape& shape, uint64_t last, int64_t now_ms,
                           int64_t floor_ms, int64_t max_drift_ms) {
  if (now_ms < shape.range.first_ms) return {Verdict::before_epoch, 0, now_ms, now_ms};
  const int64_t length_ms = tick_ms(shape.tick);
  const int bits = shape.sequence_bits;
  Step step{Verdict::issue, last + 1, static_cast<int64_t>((last + 1) >> bits) * length_ms, now_ms};

  if (step.time_ms + length_ms <= now_ms || step.time_ms < floor_ms) [[unlikely]] {
    // The floor is rounded up, since the tick that holds it may have been in use.
    const int64_t tick = whole_ticks(shape.tick, std::max(now_ms, floor_ms + length_ms - 1));
    step.ticket = static_cast<uint64_t>(tick) << bits;
    step.time_ms = tick * length_ms;
  }

  const int64_t ahead_ms = step.time_ms - now_ms;
  // Unix time in milliseconds overflows the widest ticket in the year 2527.
  const bool fits = step.time_ms <= shape.range.last_ms &&
                    static_cast<uint64_t>(step.time_ms) < UINT64_MAX >> bits;
  if (ahead_ms > 0 && ahead_ms <= length_ms && (step.ticket & low_bits(bits)) == 0) {
    step.verdict = Verdict::tick_used_up;
  } else if (ahead_ms > max_drift_ms) {
    step.verdict = Verdict::clock_behind;
  } else if (!fits) {
    step.verdict = Verdict::past_end;
  }
  return step;
}

}  // namespace snowid
