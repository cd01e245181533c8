// Seeded values for property tests, with the edges of each range well represented.
#pragma once

#include <random>
#include <string>

#include "core/text/layout_text.h"

namespace snowid {

class Samples {
 public:
  explicit Samples(uint64_t seed) : random_(seed) {}

  int64_t uniform(int64_t lowest, int64_t highest) {
    return std::uniform_int_distribution<int64_t>(lowest, highest)(random_);
  }
  bool one_in(int64_t count) { return uniform(1, count) == 1; }

  int64_t between(int64_t lowest, int64_t highest) {
    const int64_t near = uniform(0, std::min<int64_t>(highest - lowest, 2));
    if (one_in(4)) return one_in(2) ? lowest + near : highest - near;
    return uniform(lowest, highest);
  }

  // Often with a run of 0x00 or 0xFF in front, so that neighbours and extremes come up.
  template <size_t Size>
  Bytes<Size> bytes() {
    Bytes<Size> value;
    for (uint8_t& byte : value) byte = static_cast<uint8_t>(random_());
    std::fill_n(value.begin(), between(0, Size), one_in(2) ? 0x00 : 0xFF);
    return value;
  }

  Layout layout() {
    if (one_in(2)) return kPresets[uniform(0, std::size(kPresets) - 1)].layout;
    const auto tick = static_cast<Tick>(uniform(0, kTickCount - 1));
    const auto sequence = static_cast<uint8_t>(between(0, kMostSequenceBits));
    const auto worker = static_cast<uint8_t>(between(0, std::min(kMostWorkerBits, 63 - sequence)));
    const auto time = static_cast<uint8_t>(between(1, 64 - sequence - worker));
    const int64_t epoch_ms = between(0, kLastUnixMs / tick_ms(tick)) * tick_ms(tick);
    return {epoch_ms, tick, time, worker, sequence, one_in(2), false};
  }

 private:
  std::mt19937_64 random_;
};

constexpr int kRounds = 20'000;

}  // namespace snowid
