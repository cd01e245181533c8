// Who last made a database's IDs. A database that finds its own worker id beside another place is a
// copy, whose source may still be writing. These bits are stored, in the sequence snowid_writer:
//
//   | 0 | place: 30 | worker: 32 | unconfirmed: 1 |        0 stands for nobody yet
#pragma once

#include "core/bytes.h"

namespace snowid {

class Writer {
 public:
  explicit constexpr Writer(int64_t stored) : bits_(stored) {}

  // `place_hash` stands for the server and its timeline.
  constexpr Writer(uint32_t place_hash, int64_t worker_id)
      : bits_(static_cast<int64_t>((place_hash % low_bits(30) + 1) << 33 |
                                   ((worker_id ^ worker_id >> 32) & low_bits(32)) << 1)) {}

  constexpr int64_t stored() const { return bits_; }
  constexpr bool unconfirmed() const { return (bits_ & 1) != 0; }

  // Whether `next` has this one's worker id in another place.
  constexpr bool is_copied_by(Writer next) const {
    return bits_ != 0 && worker() == next.worker() && place() != next.place();
  }

  // Invariant: a copy stays unconfirmed until it is confirmed or takes another worker id.
  constexpr Writer followed_by(Writer next) const {
    const bool still_unconfirmed = unconfirmed() && worker() == next.worker();
    return Writer(next.bits_ | (is_copied_by(next) || still_unconfirmed ? 1 : 0));
  }

 private:
  constexpr int64_t place() const { return bits_ >> 33; }
  constexpr uint64_t worker() const { return bits_ >> 1 & low_bits(32); }

  int64_t bits_;
};

}  // namespace snowid
