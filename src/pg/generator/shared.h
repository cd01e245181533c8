// What the backends of a server share.
#pragma once

#include "core/generator/generator.h"
#include "core/generator/random_ticket.h"
#include "pg/support/postgres_api.h"

namespace snowid {

enum class RandomFormat : uint8_t { ulid, uuidv7, uuidv6 };

// After a package upgrade, backends with the old library and the new one use the same memory.
// So these bytes are a format: new state needs a struct of its own, under another name.
struct Shared {
  Guards guards;
  std::atomic<uint64_t> overflow_waits{};
  std::atomic<uint64_t> clock_waits{};
  std::atomic<uint64_t> refusals{};
  std::array<RandomGuard, 6> random_guards;  // by RandomFormat, with room for more
  // By RandomFormat, the highest ticket that a reader has taken. No answer is above it.
  std::array<std::atomic<uint64_t>, 4> random_ceilings{};
  slock_t horizons_lock;
  HorizonMemory horizons;
};
static_assert(sizeof(Shared) == 2376);

extern Shared* attached_shared;
void attach_shared();
void reserve_shared();

inline Shared& shared() {
  if (unlikely(attached_shared == nullptr)) attach_shared();
  return *attached_shared;
}

inline RandomGuard& random_guard(RandomFormat format) {
  return shared().random_guards[static_cast<size_t>(format)];
}

inline std::atomic<uint64_t>& random_ceiling(RandomFormat format) {
  return shared().random_ceilings[static_cast<size_t>(format)];
}

}  // namespace snowid
