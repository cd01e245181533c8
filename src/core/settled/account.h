// What one database adds to the ledger for its Snowflakes: how far their order is certain to last
// through a crash, and which worker ids they bear. Zeroed memory is a new account.
#pragma once

#include "core/format/layout.h"
#include "core/generator/generator.h"
#include "core/settled/ledger.h"

namespace snowid {

// The first ticket whose time is not before `time_ms`.
constexpr uint64_t first_ticket_from(const TicketShape& shape, int64_t time_ms) {
  const auto tick =
      static_cast<uint64_t>(whole_ticks(shape.tick, time_ms + tick_ms(shape.tick) - 1));
  return tick > kNoTicket >> shape.sequence_bits ? kNoTicket : tick << shape.sequence_bits;
}

// The Snowflake just before a ticket, for workers from `lowest_worker` up; -1 if there is none.
constexpr int64_t snowflake_before(const Layout& layout, uint64_t ticket, uint64_t lowest_worker) {
  const TicketShape shape = layout.shape();
  if (ticket <= first_ticket_from(shape, shape.range.first_ms)) return -1;
  if (ticket >= first_ticket_from(shape, shape.range.last_ms + 1)) return layout.highest_id();
  const uint64_t last_sequence = low_bits(layout.sequence_bits);
  const uint64_t sequence = (ticket - 1) & last_sequence;
  const auto time_ms =
      static_cast<int64_t>((ticket - 1) >> layout.sequence_bits) * tick_ms(layout.tick);
  if (sequence == last_sequence) return layout.bound_of({time_ms, Edge::highest});
  const uint64_t worker = std::min(lowest_worker, low_bits(layout.worker_bits));
  return layout.pack({time_ms, static_cast<int64_t>(worker), static_cast<int32_t>(sequence)});
}

template <class Word>
class Account {
 public:
  bool is_open() const { return floor_ms_.load() != 0; }

  // With the horizon as it was before any backend made a Snowflake under this account. A backend
  // that comes too late may have read a later one, and changes nothing.
  void open(Horizon horizon) {
    set_once(durable_ms_, std::max<int64_t>(horizon.limit_ms, 1));
    set_once(floor_ms_, std::max<int64_t>(horizon.floor_ms, 1));
  }

  // A commit has flushed the horizon that is past its IDs, so no crash brings their ticks back.
  void commit(int64_t time_ms) { raise_word(durable_ms_, time_ms + 1); }
  bool is_durable(int64_t time_ms) const {
    return static_cast<uint64_t>(time_ms) < durable_ms_.load();
  }

  // Before a backend's first ID with this worker id. In one tick a lower worker's IDs sort before
  // those that a reader has called settled, so it uses up the ticks that readers have looked at.
  void admit_worker(uint64_t worker, Guards& guards) {
    const bool is_lower = raise_word(announced_, ~worker) != 0 && ~worker > admitted_.load();
    raise_word(highest_worker_, worker);
    for (size_t guard = 0; is_lower && guard < kShapeGuards; ++guard) {
      const TicketShape shape = shape_of_guard(guard);
      if (is_polled_[guard].load() != 0) guards.of(shape).fetch_or(low_bits(shape.sequence_bits));
    }
    raise_word(admitted_, ~worker);
  }

  // To be read after the ceiling.
  uint64_t lowest_worker() const {
    const uint64_t announced = announced_.load();
    return announced == 0 ? 0 : ~announced;
  }

  // A ticket that no later one is below, even after a crash, and that is past all committed ones.
  // `Server` gives now_ms() and floor_ms(), which may be too high but is never too low.
  template <class Server>
  uint64_t ceiling(Guards& guards, const TicketShape& shape, const Server& server) {
    if (is_polled_[guard_number(shape)].load() == 0) is_polled_[guard_number(shape)].store(1);
    const uint64_t durable = first_ticket_from(shape, durable_ms_.load());
    std::atomic<uint64_t>& guard = guards.of(shape);
    uint64_t last = guard.load();

    // Only a whole tick covers the IDs of several workers, so one that has passed is used up.
    if (announced_.load() != ~highest_worker_.load() &&
        static_cast<int64_t>(last >> shape.sequence_bits) <
            whole_ticks(shape.tick, server.now_ms())) {
      const uint64_t end = last | low_bits(shape.sequence_bits);
      if (guard.compare_exchange_strong(last, end)) last = end;
    }

    // A guard that nobody has used since a restart is behind the IDs from before it.
    const auto floor_ms = static_cast<int64_t>(floor_ms_.load());
    uint64_t next = last + 1;
    if (next < first_ticket_from(shape, floor_ms))
      next = std::max(next, first_ticket_from(shape, std::min(floor_ms, server.floor_ms())));
    return std::min(next, durable);
  }

 private:
  static void set_once(Word& word, uint64_t value) {
    uint64_t unset = 0;
    word.compare_exchange_strong(unset, value);
  }

  Word floor_ms_;
  Word durable_ms_;  // a horizon that is on disk has reached this
  Word highest_worker_;
  // The lowest worker id, inverted: before and after it has used up the ticks.
  Word announced_;
  Word admitted_;
  std::array<Word, kShapeGuards> is_polled_;
};

}  // namespace snowid
