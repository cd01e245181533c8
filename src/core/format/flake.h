// The bits of a Flake.
//
//   | Unix ms: 64 | worker: 48 | sequence: 16 |
#pragma once

#include <optional>

#include "core/bytes.h"
#include "core/time_range.h"

namespace snowid {

struct Flake {
  static constexpr int kWorkerBits = 48;
  static constexpr int kSequenceBits = 16;
  static constexpr TimeRange kRange{0, kLastUnixMs};

  static Bytes16 pack(Parts parts) {
    const auto worker = static_cast<uint64_t>(parts.worker);
    return from_words(parts.time_ms, worker << kSequenceBits | parts.sequence);
  }
  static std::optional<Parts> unpack(const Bytes16& id) {
    const auto time_ms = static_cast<int64_t>(high_word(id));
    if (!kRange.holds(time_ms)) return std::nullopt;
    return Parts{time_ms, static_cast<int64_t>(low_word(id) >> kSequenceBits),
                 static_cast<int32_t>(low_word(id) & low_bits(kSequenceBits))};
  }
};

}  // namespace snowid
