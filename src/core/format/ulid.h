// The bits of a ULID. Its first 64 are a ticket: see generator/random_ticket.h.
//
//   | Unix ms: 48 | counter: 16 | random: 64 |
#pragma once

#include <optional>

#include "core/bytes.h"
#include "core/time_range.h"

namespace snowid {

struct Ulid {
  using Id = Bytes16;
  static constexpr const char* kName = "ULID";
  static constexpr TimeRange kRange{0, low_bits(48)};

  // An ID of that time, with its other bits from `filler`.
  static Id stamp(int64_t time_ms, const Id& filler) {
    const uint64_t counter = high_word(filler) & low_bits(16);
    return from_words(static_cast<uint64_t>(time_ms) << 16 | counter, low_word(filler));
  }
  static Id bound_of(Bound bound) {
    bound = saturate(kRange, bound);
    return stamp(bound.time_ms, filled_with<sizeof(Id)>(bound.edge == Edge::lowest ? 0x00 : 0xFF));
  }
  static Id from_ticket(uint64_t ticket, uint64_t random) { return from_words(ticket, random); }
  static std::optional<int64_t> time_ms(const Id& id) { return high_word(id) >> 16; }
};

}  // namespace snowid
