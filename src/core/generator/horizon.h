// A database's horizon is a stored time that none of its IDs has reached. The guards die with the
// server, so after a restart IDs go on from the horizon.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace snowid {

// How far ahead of the clock the horizon is put, and so the most that a restart puts IDs ahead.
constexpr int64_t kHorizonLeadMs = 250;
// It moves this long before it is reached, so that nobody need wait for the backend that moves it.
constexpr int64_t kHorizonMarginMs = 50;

struct Horizon {
  int64_t limit_ms = 0;  // the stored value: IDs below it need no write
  int64_t floor_ms = 0;  // IDs that the guards never saw may reach up to here

  bool operator==(const Horizon&) const = default;

  constexpr bool admits(int64_t time_ms) const { return floor_ms <= time_ms && time_ms < limit_ms; }

  constexpr int64_t due_ms() const { return limit_ms - kHorizonMarginMs; }

  // The lead counts from the clock, not from the ID, so that restarts cannot add up to drift.
  constexpr Horizon covering(int64_t time_ms, int64_t now_ms) const {
    if (time_ms < limit_ms && now_ms < due_ms()) return *this;
    return {std::max(time_ms + 1, now_ms + kHorizonLeadMs), floor_ms};
  }

  constexpr Horizon advanced_to(int64_t time_ms) const {
    return {std::max(limit_ms, time_ms), std::max(floor_ms, time_ms)};
  }

  constexpr Horizon rewound_to(int64_t now_ms) const {
    return {std::min(limit_ms, now_ms + kHorizonLeadMs), std::min(floor_ms, now_ms + 1)};
  }
};

// The horizons that the server has written since it started. Invariant: any other stored value is a
// floor, since it comes from a crash, a restore or a copy, whose IDs the guards never saw. That
// makes it safe to forget a database.
class HorizonMemory {
 public:
  static constexpr size_t kDatabases = 64;

  Horizon recall(uint32_t database, int64_t stored_ms) const {
    for (const Entry& entry : entries_) {
      if (entry.database == database && entry.horizon.limit_ms == stored_ms) return entry.horizon;
    }
    return {stored_ms, stored_ms};
  }

  // Forgets the oldest horizon if it must: once the clock has passed it, that costs nothing.
  void remember(uint32_t database, Horizon horizon) {
    Entry* place = entries_.data();
    for (Entry& entry : entries_) {
      if (entry.database == database) {
        place = &entry;
        break;
      }
      if (entry.horizon.limit_ms < place->horizon.limit_ms) place = &entry;
    }
    *place = {database, horizon};
  }

 private:
  struct Entry {
    uint32_t database = 0;
    Horizon horizon;
  };
  std::array<Entry, kDatabases> entries_{};
};

}  // namespace snowid
