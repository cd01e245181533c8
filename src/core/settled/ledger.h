// Which tickets are settled: those whose rows a snapshot either sees or never will.
//
// Invariant: from before a transaction claims its first ticket of a guard until no snapshot can
// miss its commit, the ledger has a ticket for it that is at or below all of its own. That ticket
// stands in
//
//   1. its backend's hold, while it runs;
//   2. a prepared hold, if it is prepared;
//   3. the recent commits, once it has committed,
//
// and it is in each place before it leaves the one before. A reader first takes a ceiling that no
// later ticket is below, and then reads the three in the same order. So each transaction either has
// all its tickets at or above the ceiling, or is met at least once. What lies below the ceiling,
// and below the ticket of each one that the snapshot does not see as ended, is settled.
//
// Nothing here waits or takes a lock. Zeroed memory is an empty ledger.
#pragma once

#include <span>

#include "core/settled/guard_number.h"
#include "core/settled/recent_commits.h"

namespace snowid {

// Returns the value from before.
template <class Word>
uint64_t raise_word(Word& word, uint64_t value) {
  uint64_t old = word.load();
  while (old < value && !word.compare_exchange_strong(old, value)) {
  }
  return old;
}

// All the transaction's tickets so far went into defaults, of tables that it has locked for
// writing. It gives this mark up before it claims any other.
constexpr uint64_t kTied = 1;

template <class Word>
struct Hold {
  Word xid;      // in a prepared hold. A running one has kTied here, or 0
  Word follows;  // only in a prepared hold: see RecentCommits
  Word database;
  std::array<Word, kGuards> first_ticket;  // 0 for a guard that it has not used
};

template <class Word, size_t RememberedCommits>
struct Ledger {
  using Hold = snowid::Hold<Word>;
  using Commits = RecentCommits<Word, RememberedCommits>;

  // The xid of a prepared hold while it is filled.
  static constexpr uint64_t kFilling = UINT64_MAX;

  std::span<Hold> running;   // one for each backend
  std::span<Hold> prepared;  // one for each transaction that can be prepared at a time
  Commits* commits;

  static constexpr uint64_t source(uint64_t database, size_t guard) {
    return database * kGuards + guard;
  }

  // The first ticket that is not settled, or nothing if the snapshot is too old to tell.
  //
  // `highest` is the highest answer so far, which no running transaction's ticket is below. A hold
  // can be, until its ticket is claimed, and would make the answer fall back for a moment.
  //
  // Without the tied holds, the answer is one table's once that table's writers of now have ended.
  template <class FindCeiling, class Sees>
  std::optional<uint64_t> first_unsettled(uint64_t database, size_t guard, Word& highest,
                                          FindCeiling find_ceiling, Sees sees,
                                          bool with_tied = true) const {
    uint64_t known = highest.load();
    const uint64_t ceiling = find_ceiling();
    // The guard has followed the clock back, so the answers start over.
    if (known > ceiling) highest.store(known = 0);

    const uint64_t held =
        std::min(ceiling, std::max(known, lowest_running(database, guard, with_tied)));
    const uint64_t also_prepared = std::min(held, lowest_prepared(database, guard, sees));
    const auto unseen = commits->lowest_unseen(source(database, guard), sees);
    if (!unseen) return std::nullopt;
    const uint64_t first = std::min(also_prepared, *unseen);
    raise_word(highest, first);
    return first;
  }

  // Copies the hold of a transaction that has been prepared. Nobody tells us when one ends, so it
  // stays until its place is needed. There is always such a place, as there is one for each.
  template <class HasEnded>
  void add_prepared(uint64_t xid, const Hold& from, HasEnded has_ended) const {
    for (size_t index = 0;; index = (index + 1) % prepared.size()) {
      Hold& hold = prepared[index];
      uint64_t old_xid = hold.xid.load();
      if (old_xid == kFilling || (old_xid != 0 && !has_ended(old_xid))) continue;
      if (old_xid != 0) retire(hold, old_xid);
      if (!hold.xid.compare_exchange_strong(old_xid, kFilling)) continue;
      hold.database.store(from.database.load());
      hold.follows.store(commits->count());
      for (size_t guard = 0; guard < kGuards; ++guard) {
        const uint64_t first = from.first_ticket[guard].load();
        if (first != hold.first_ticket[guard].load()) hold.first_ticket[guard].store(first);
      }
      hold.xid.store(xid);
      return;
    }
  }

 private:
  uint64_t lowest_running(uint64_t database, size_t guard, bool with_tied) const {
    uint64_t lowest = kNoTicket;
    for (const Hold& hold : running) {
      const uint64_t first = hold.first_ticket[guard].load();
      if (first != 0 && hold.database.load() == database && (with_tied || hold.xid.load() != kTied))
        lowest = std::min(lowest, first);
    }
    return lowest;
  }

  template <class Sees>
  uint64_t lowest_prepared(uint64_t database, size_t guard, Sees sees) const {
    uint64_t lowest = kNoTicket;
    for (const Hold& hold : prepared) {
      const uint64_t xid = hold.xid.load();
      if (xid == 0 || xid == kFilling) continue;
      const uint64_t first = hold.first_ticket[guard].load();
      if (first != 0 && hold.database.load() == database && hold.xid.load() == xid && !sees(xid))
        lowest = std::min(lowest, first);
    }
    return lowest;
  }

  // If another has taken the place meanwhile, this reads a mix of the two, which must not be added.
  void retire(const Hold& hold, uint64_t xid) const {
    for (size_t guard = 0; guard < kGuards; ++guard) {
      const uint64_t first = hold.first_ticket[guard].load();
      if (first == 0) continue;
      const typename Commits::Commit commit{xid, source(hold.database.load(), guard), first,
                                            hold.follows.load()};
      if (hold.xid.load() == xid) commits->add(commit);
    }
  }
};

}  // namespace snowid
