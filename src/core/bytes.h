// Fixed-size IDs. They are big-endian, so byte order is ID order.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// A PostgreSQL error would jump over the core's frames, so the core never calls the server.
#ifdef POSTGRES_H
#error "src/core must not see postgres.h: include core headers first"
#endif

namespace snowid {

template <size_t Size>
using Bytes = std::array<uint8_t, Size>;
using Bytes16 = Bytes<16>;

template <size_t Size>
Bytes<Size> filled_with(uint8_t byte) {
  Bytes<Size> bytes;
  bytes.fill(byte);
  return bytes;
}

constexpr uint64_t low_bits(int count) { return (uint64_t{1} << count) - 1; }

constexpr uint64_t big_endian(uint64_t word) {
  return std::endian::native == std::endian::big ? word : __builtin_bswap64(word);
}

inline uint64_t load_word(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return big_endian(word);
}

inline void store_word(uint8_t* bytes, uint64_t word) {
  word = big_endian(word);
  std::memcpy(bytes, &word, sizeof word);
}

inline uint64_t high_word(const Bytes16& id) { return load_word(id.data()); }
inline uint64_t low_word(const Bytes16& id) { return load_word(id.data() + 8); }

inline Bytes16 from_words(uint64_t high, uint64_t low) {
  Bytes16 id;
  store_word(id.data(), high);
  store_word(id.data() + 8, low);
  return id;
}

}  // namespace snowid
