// The ledger numbers the guards: those of the Snowflakes' shapes, and then those of ULIDs and
// UUIDv7s.
#pragma once

#include "core/tick.h"

namespace snowid {

constexpr size_t kSequenceWidths = kMostSequenceBits + 1;
constexpr size_t kShapeGuards = kTickCount * kSequenceWidths;
constexpr size_t kGuards = kShapeGuards + 2;

constexpr size_t guard_number(const TicketShape& shape) {
  return static_cast<size_t>(shape.tick) * kSequenceWidths + shape.sequence_bits;
}

// All that a guard knows of its tickets. Those of ULIDs and UUIDv7s have a counter of 16 bits.
constexpr TicketShape shape_of_guard(size_t guard) {
  if (guard >= kShapeGuards) return {Tick::ms1, 16, {}};
  return {
      static_cast<Tick>(guard / kSequenceWidths), static_cast<int>(guard % kSequenceWidths), {}};
}

constexpr int64_t ticket_time_ms(size_t guard, uint64_t ticket) {
  const TicketShape shape = shape_of_guard(guard);
  return static_cast<int64_t>(ticket >> shape.sequence_bits) * tick_ms(shape.tick);
}

}  // namespace snowid
