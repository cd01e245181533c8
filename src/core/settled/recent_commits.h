// A ring of the transactions that made IDs and have lately committed. It takes no lock.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace snowid {

constexpr uint64_t kNoTicket = UINT64_MAX;

// `Word` is std::atomic<uint64_t>, or a test's stand-in that lets others run at each access.
template <class Word, size_t Size>
class RecentCommits {
 public:
  struct Commit {
    uint64_t xid;
    uint64_t source;  // a database and a guard
    uint64_t first_ticket;
    uint64_t follows;  // count() at some moment before the transaction ended
  };

  uint64_t count() const { return count_.load(); }

  // Only once the transaction has ended.
  void add(const Commit& commit) {
    for (;;) {
      const uint64_t number = count_.fetch_add(1) + 1;
      Cell& cell = cells_[number % Size];
      // A writer that has slept for a whole lap may be in this cell, or we may be that writer.
      uint64_t stamp = cell.stamp.load();
      if (stamp % 2 != 0 || stamp > 2 * number ||
          !cell.stamp.compare_exchange_strong(stamp, 2 * number - 1))
        continue;
      cell.xid.store(commit.xid);
      cell.source.store(commit.source);
      cell.first_ticket.store(commit.first_ticket);
      cell.follows.store(commit.follows);
      cell.stamp.store(2 * number);
      return;
    }
  }

  // The lowest first ticket of the commits that a snapshot does not see, or nothing if one may have
  // been overwritten. A snapshot that sees a commit sees all that it follows, so the walk is short.
  template <class Sees>
  std::optional<uint64_t> lowest_unseen(uint64_t source, Sees sees) const {
    uint64_t lowest = kNoTicket;
    uint64_t seen_through = 0;
    for (uint64_t number = count(); number > seen_through; --number) {
      const Cell& cell = cells_[number % Size];
      const uint64_t stamp = cell.stamp.load();
      if (stamp < 2 * number) continue;  // whoever is adding it has yet to let go of its hold
      const Commit commit{cell.xid.load(), cell.source.load(), cell.first_ticket.load(),
                          cell.follows.load()};
      if (cell.stamp.load() != 2 * number) return std::nullopt;
      if (sees(commit.xid)) {
        seen_through = std::max(seen_through, commit.follows);
      } else if (commit.source == source) {
        lowest = std::min(lowest, commit.first_ticket);
      }
    }
    return lowest;
  }

 private:
  struct Cell {
    Word stamp;  // twice the commit's number, less one while it is written
    Word xid;
    Word source;
    Word first_ticket;
    Word follows;
  };

  Word count_;
  std::array<Cell, Size> cells_;
};

}  // namespace snowid
