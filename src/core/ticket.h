// The step from the last ticket to the next, for Snowflakes and Flakes.
// A ticket is `unix_tick << sequence_bits | sequence`.
#pragma once

#include <algorithm>

#include "core/bytes.h"
#include "core/time_range.h"

namespace snowid {

enum class Tick : uint8_t { ms1, ms10, ms100, s1 };
constexpr size_t kTickCount = 4;
constexpr int kMostSequenceBits = 20;

inline constexpr int64_t kTickMs[kTickCount] = {1, 10, 100, 1000};
constexpr int64_t tick_ms(Tick tick) { return kTickMs[static_cast<size_t>(tick)]; }

// Spares the usual tick a division.
constexpr int64_t whole_ticks(Tick tick, int64_t ms) {
  return tick == Tick::ms1 ? ms : ms / tick_ms(tick);
}

struct TicketShape {
  Tick tick;
  int sequence_bits;
  TimeRange range;
};

enum class Verdict : uint8_t { issue, tick_used_up, clock_behind, before_epoch, past_end };

struct Step {
  Verdict verdict;
  int32_t sequence;
  int64_t time_ms;  // the start of the ticket's tick
  int64_t now_ms;
};

constexpr uint64_t ticket_of(const TicketShape& shape, const Step& step) {
  const auto tick = static_cast<uint64_t>(whole_ticks(shape.tick, step.time_ms));
  return tick << shape.sequence_bits | static_cast<uint64_t>(step.sequence);
}

// No ticket's time is below `floor_ms`, or more than `max_drift_ms` ahead of the clock.
constexpr Step next_ticket(const TicketShape& shape, uint64_t last, int64_t now_ms,
                           int64_t floor_ms, int64_t max_drift_ms) {
  if (now_ms < shape.range.first_ms) return {Verdict::before_epoch, 0, now_ms, now_ms};
  const int64_t now_tick = whole_ticks(shape.tick, now_ms);
  // Rounded up, since the tick that holds the floor may have been in use.
  const int64_t floor_tick = whole_ticks(shape.tick, floor_ms + tick_ms(shape.tick) - 1);

  const auto following_tick = static_cast<int64_t>((last + 1) >> shape.sequence_bits);
  const int64_t tick = std::max({following_tick, now_tick, floor_tick});
  const uint64_t sequence = tick == following_tick ? (last + 1) & low_bits(shape.sequence_bits) : 0;

  Step step{Verdict::issue, static_cast<int32_t>(sequence), tick * tick_ms(shape.tick), now_ms};
  const bool overflows_word = static_cast<uint64_t>(tick) >= UINT64_MAX >> shape.sequence_bits;
  if (tick == now_tick + 1 && sequence == 0) {
    step.verdict = Verdict::tick_used_up;
  } else if (step.time_ms - now_ms > max_drift_ms) {
    step.verdict = Verdict::clock_behind;
  } else if (step.time_ms > shape.range.last_ms || overflows_word) {
    step.verdict = Verdict::past_end;
  }
  return step;
}

}  // namespace snowid
