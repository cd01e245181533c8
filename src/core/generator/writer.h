// Who last made a database's IDs. A database that finds another place here is a copy, whose source
// may still be writing. These bits are stored, in the sequence snowid_writer:
//
//   | 0 | place: 30 | copy: 1 | worker: 31 | unconfirmed: 1 |        0 stands for nobody yet
#pragma once

#include <optional>

#include "core/bytes.h"

namespace snowid {

// The ids that copies take have 10 bits, with the top one set: people count theirs from 0 up.
constexpr int kAutomaticBits = 10;
constexpr int64_t kFirstAutomaticId = 1 << (kAutomaticBits - 1);

// In a layout with fewer worker bits, such an id keeps its top bit and its lowest ones.
constexpr int64_t narrowed(int64_t automatic_id, int bits) {
  if (bits >= kAutomaticBits) return automatic_id;
  return bits == 0 ? 0 : static_cast<int64_t>(1 << (bits - 1) | (automatic_id & low_bits(bits)));
}

class Writer {
 public:
  explicit constexpr Writer(int64_t stored) : bits_(stored) {}

  // `place_hash` stands for the server and its timeline.
  constexpr Writer(uint32_t place_hash, int64_t worker_id)
      : bits_(static_cast<int64_t>((place_hash % low_bits(30) + 1) << 33 |
                                   ((worker_id ^ worker_id >> 32) & low_bits(31)) << 1)) {}

  constexpr int64_t stored() const { return bits_; }
  constexpr bool unconfirmed() const { return (bits_ & kUnconfirmed) != 0; }

  // Whether `next` has this one's worker id in another place.
  constexpr bool is_copied_by(Writer next) const {
    return is_elsewhere(next) && worker() == next.worker();
  }

  // Invariant: a copy stays one for good. It stays unconfirmed until it is confirmed or takes
  // another worker id.
  constexpr Writer followed_by(Writer next) const {
    const bool same_id = is_copied_by(next) || (unconfirmed() && worker() == next.worker());
    return Writer(next.bits_ | (makes_copy(next) ? kCopy : 0) | (same_id ? kUnconfirmed : 0));
  }

  constexpr Writer confirmed() const { return Writer(bits_ & ~kUnconfirmed); }

  // The id of a copy on which none is set; nothing for the original. It differs from the last
  // writer's in the 3 bits that js53 keeps, and every backend finds the same one.
  constexpr std::optional<int64_t> automatic_id(uint32_t place_hash) const {
    const Writer here(place_hash, 0);
    if (!makes_copy(here)) return std::nullopt;
    if (!is_elsewhere(here) && !unconfirmed() && worker() / kFirstAutomaticId == 1) return worker();
    const int64_t low = (worker() + 1 + here.place() % 7) % 8;
    return kFirstAutomaticId + here.place() / 7 % (kFirstAutomaticId / 8) * 8 + low;
  }

 private:
  static constexpr int64_t kUnconfirmed = 1;
  static constexpr int64_t kCopy = int64_t{1} << 32;

  constexpr int64_t place() const { return bits_ >> 33; }
  constexpr int64_t worker() const { return static_cast<int64_t>(bits_ >> 1 & low_bits(31)); }

  constexpr bool is_elsewhere(Writer next) const { return bits_ != 0 && place() != next.place(); }
  constexpr bool makes_copy(Writer next) const {
    return is_elsewhere(next) || (bits_ & (kCopy | kUnconfirmed)) != 0;
  }

  int64_t bits_;
};

}  // namespace snowid
