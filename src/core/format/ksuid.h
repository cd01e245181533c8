// The bits of a KSUID.
//
//   | seconds since Unix 1400000000: 32 | random: 128 |
#pragma once

#include <optional>

#include "core/bytes.h"
#include "core/time_range.h"

namespace snowid {

struct Ksuid {
  using Id = Bytes<20>;
  static constexpr const char* kName = "KSUID";
  static constexpr int64_t kTickMs = 1000;
  static constexpr int64_t kEpochMs = 1'400'000'000'000;
  static constexpr TimeRange kRange{kEpochMs, kEpochMs + (kTickMs << 32) - 1};

  // An ID of that time, with its other bits from `filler`.
  static Id stamp(int64_t time_ms, Id filler) {
    const auto seconds = static_cast<uint64_t>((time_ms - kEpochMs) / kTickMs);
    store_word(filler.data(), seconds << 32 | (load_word(filler.data()) & low_bits(32)));
    return filler;
  }
  static Id bound_of(Bound bound) {
    bound = saturate(kRange, bound);
    return stamp(bound.time_ms, filled_with<sizeof(Id)>(bound.edge == Edge::lowest ? 0x00 : 0xFF));
  }
  static std::optional<int64_t> time_ms(const Id& id) {
    return kEpochMs + static_cast<int64_t>(load_word(id.data()) >> 32) * kTickMs;
  }
};

}  // namespace snowid
