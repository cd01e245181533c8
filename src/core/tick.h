// The units in which a Snowflake counts time.
#pragma once

#include <cstddef>

#include "core/time_range.h"

namespace snowid {

enum class Tick : uint8_t { ms1, ms10, ms100, s1 };
constexpr size_t kTickCount = 4;
constexpr int kMostSequenceBits = 20;

inline constexpr int64_t kTickMs[kTickCount] = {1, 10, 100, 1000};
constexpr int64_t tick_ms(Tick tick) { return kTickMs[static_cast<size_t>(tick)]; }

// A division by a constant is several times faster than one by tick_ms().
constexpr int64_t whole_ticks(Tick tick, int64_t ms) {
  switch (tick) {
    case Tick::ms1:
      return ms;
    case Tick::ms10:
      return ms / 10;
    case Tick::ms100:
      return ms / 100;
    default:
      return ms / 1000;
  }
}

// All that the generator knows of a format.
struct TicketShape {
  Tick tick;
  int sequence_bits;
  TimeRange range;
};

}  // namespace snowid
