// One backend's part in the ledger's invariant: it keeps its hold, and hands it on.
#pragma once

#include "core/settled/ledger.h"

namespace snowid {

template <class Ledger>
class Holder {
 public:
  using Hold = typename Ledger::Hold;

  // How many tickets this transaction has taken. The first must come from take_first(), and be
  // counted like the rest.
  int64_t taken(size_t guard) const { return taken_[guard]; }
  void count(size_t guard) { ++taken_[guard]; }

  // A run from before the hold may be below a reader's ceiling, so the first ticket comes from the
  // guard itself. Runs then grow with the transaction, which so wastes no more than it has used.
  int32_t usable_cache(size_t guard, int32_t cache) const {
    return static_cast<int32_t>(std::min<int64_t>(cache, taken_[guard] + 1));
  }

  // `claim` gives a ticket above `last_ticket`, which is the guard's value. It may also not return.
  template <class Claim>
  uint64_t take_first(Hold& hold, size_t guard, uint64_t last_ticket, uint64_t commit_count,
                      Claim claim) {
    if (hold.first_ticket[guard].load() == 0) {
      guards_[guard_count_++] = static_cast<uint8_t>(guard);
      follows_ = commit_count;
    }
    hold.first_ticket[guard].store(last_ticket + 1);
    const uint64_t ticket = claim();
    hold.first_ticket[guard].store(ticket);
    return ticket;
  }

  std::span<const uint8_t> guards() const { return {guards_.data(), guard_count_}; }

  // Once new snapshots see the commit, and before release().
  void add_commit(const Ledger& ledger, const Hold& hold, uint64_t xid) const {
    for (const size_t guard : guards()) {
      ledger.commits->add({xid, Ledger::source(hold.database.load(), guard),
                           hold.first_ticket[guard].load(), follows_});
    }
  }

  void release(Hold& hold) {
    for (const size_t guard : guards()) {
      hold.first_ticket[guard].store(0);
      taken_[guard] = 0;
    }
    guard_count_ = 0;
  }

 private:
  std::array<int64_t, kGuards> taken_{};
  std::array<uint8_t, kGuards> guards_{};
  size_t guard_count_ = 0;
  uint64_t follows_ = 0;
};

}  // namespace snowid
