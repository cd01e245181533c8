// Strong random bytes, drawn in bulk: one call to pg_strong_random costs more than twenty IDs.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace snowid {

// Empty until a backend's first ID, so no two processes inherit the same bytes.
struct Entropy {
  size_t left;
  std::array<uint8_t, 8192> bytes;
};
extern Entropy entropy;
void refill_entropy();

template <class Value>
Value random_value() {
  if (entropy.left < sizeof(Value)) [[unlikely]] {
    refill_entropy();
  }
  entropy.left -= sizeof(Value);
  Value value;
  std::memcpy(&value, entropy.bytes.data() + entropy.left, sizeof value);
  return value;
}

}  // namespace snowid
