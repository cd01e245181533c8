// Takes tickets from the guards that all backends share, with no lock.
#pragma once

#include <atomic>

#include "core/generator/horizon.h"
#include "core/generator/ticket.h"

namespace snowid {

// Anything less would hide a process-local lock in shared memory.
static_assert(std::atomic<uint64_t>::is_always_lock_free);

// One for each tick length and sequence width, so that no layout can find the table full.
template <class Value>
using PerShape = std::array<std::array<Value, kMostSequenceBits + 1>, kTickCount>;

// Invariant: a guard only rises, by one compare-and-swap for each claim, so no two backends get the
// same ticket. rewind() is the one exception.
struct Guards {
  PerShape<std::atomic<uint64_t>> last_ticket{};
  std::atomic<uint64_t> generation{};  // raised to make backends drop what they hold

  std::atomic<uint64_t>& of(const TicketShape& shape) {
    return last_ticket[static_cast<size_t>(shape.tick)][shape.sequence_bits];
  }

  int64_t last_issued_ms() const {
    int64_t latest = 0;
    for (size_t tick = 0; tick < kTickCount; ++tick) {
      for (int bits = 0; bits <= kMostSequenceBits; ++bits) {
        const auto ticks = static_cast<int64_t>(last_ticket[tick][bits].load() >> bits);
        latest = std::max(latest, ticks * kTickMs[tick]);
      }
    }
    return latest;
  }

  // Lowers each guard that is ahead of the clock to the end of the current tick.
  template <class Clock>
  void rewind(Clock now_ms) {
    for (size_t tick = 0; tick < kTickCount; ++tick) {
      for (int bits = 0; bits <= kMostSequenceBits; ++bits) {
        std::atomic<uint64_t>& guard = last_ticket[tick][bits];
        for (uint64_t last = guard.load();;) {
          const auto now_tick =
              static_cast<uint64_t>(std::max<int64_t>(now_ms(), 0) / kTickMs[tick]);
          if (last >> bits <= now_tick) break;
          if (guard.compare_exchange_weak(last, now_tick << bits | low_bits(bits))) break;
        }
      }
    }
  }
};

struct Policy {
  int64_t max_drift_ms;
  int32_t cache;
};

// One backend's state. `Server` gives now_ms(), and cover(time_ms, held), which durably moves the
// database's horizon if need be, and returns one past that time. While another backend moves it,
// that may be the one that is held.
class Generator {
 public:
  // Invariant: a ticket is issued only between the database's floor and a horizon that is already
  // stored. One that turns out to be below the floor is thrown away, and the next starts there.
  template <class Server>
  Step next(Guards& guards, const Server& server, const TicketShape& shape, Policy policy) {
    for (;;) {
      const uint64_t generation = guards.generation.load();
      if (generation != generation_) {
        forget();
        generation_ = generation;
      }
      const Step step = claim(guards, server, shape, policy);
      if (step.verdict != Verdict::issue) return step;
      if (step.time_ms < horizon_.limit_ms && step.now_ms < next_look_ms_) return step;
      horizon_ = server.cover(step.time_ms, horizon_);
      next_look_ms_ = std::max(horizon_.due_ms(), step.now_ms + 1);
      if (step.time_ms >= horizon_.floor_ms) return step;
    }
  }

  int64_t horizon_ms() const { return horizon_.limit_ms; }

  [[gnu::noinline]] void forget() {
    horizon_ = {};
    runs_ = {};
  }

 private:
  // Tickets of one tick that this backend has claimed and not yet used.
  struct Run {
    int64_t time_ms;
    uint64_t next_ticket;
    uint64_t end_ticket;
  };

  // Invariant: a run ends with its tick, so an idle backend never serves an ID with a stale time.
  bool may_serve(const Run& run, Tick tick, int64_t now_ms, Policy policy) const {
    return run.time_ms >= horizon_.floor_ms && now_ms < run.time_ms + tick_ms(tick) &&
           run.time_ms - now_ms <= policy.max_drift_ms;
  }

  template <class Server>
  Step claim(Guards& guards, const Server& server, const TicketShape& shape, Policy policy) {
    const auto tick_index = static_cast<size_t>(shape.tick);
    Run& run = runs_[tick_index][shape.sequence_bits];
    if (policy.cache > 1 && run.next_ticket < run.end_ticket) {
      const int64_t now_ms = server.now_ms();
      if (may_serve(run, shape.tick, now_ms, policy)) {
        return {Verdict::issue, run.next_ticket++, run.time_ms, now_ms};
      }
    }

    // A run takes at most a sixteenth of a tick, so that idle backends cannot use one up.
    const uint64_t sequence_mask = low_bits(shape.sequence_bits);
    const uint64_t most_spare = std::min<uint64_t>(policy.cache - 1, sequence_mask / 16);
    std::atomic<uint64_t>& guard = guards.of(shape);
    for (uint64_t last = guard.load();;) {
      // The clock is read after the guard, or another backend's newer ticket would look like a
      // clock that is behind.
      const Step step =
          next_ticket(shape, last, server.now_ms(), horizon_.floor_ms, policy.max_drift_ms);
      if (step.verdict != Verdict::issue) return step;
      const uint64_t run_last = std::min(step.ticket + most_spare, step.ticket | sequence_mask);
      if (guard.compare_exchange_weak(last, run_last)) {
        run = {step.time_ms, step.ticket + 1, run_last + 1};
        return step;
      }
    }
  }

  uint64_t generation_ = 0;
  Horizon horizon_;
  int64_t next_look_ms_ = 0;
  PerShape<Run> runs_{};
};

}  // namespace snowid
