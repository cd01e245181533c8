// The bits of the UUIDs of RFC 9562 that hold a time.
#pragma once

#include <optional>

#include "core/format/ulid.h"

namespace snowid {

// The version of an RFC 9562 UUID; 0 for the other variants.
inline int uuid_version(const Bytes16& id) { return id[8] >> 6 == 2 ? id[6] >> 4 : 0; }

// Sets the version and the variant around 60 high and 62 low bits.
inline Bytes16 make_uuid(uint64_t version, uint64_t high, uint64_t low) {
  return from_words((high >> 12) << 16 | version << 12 | (high & low_bits(12)),
                    uint64_t{2} << 62 | (low & low_bits(62)));
}

// | Unix ms: 48 | version: 4 | counter: 12 | variant: 2 | counter: 4 | random: 58 |
struct UuidV7 {
  using Id = Bytes16;
  static constexpr const char* kName = "UUIDv7";
  static constexpr TimeRange kRange = Ulid::kRange;

  // An ID of that time, with its other bits from `filler`.
  static Id stamp(int64_t time_ms, const Id& filler) {
    const uint64_t counter = high_word(filler) & low_bits(12);
    return make_uuid(7, static_cast<uint64_t>(time_ms) << 12 | counter, low_word(filler));
  }
  static Id bound_of(Bound bound) {
    bound = saturate(kRange, bound);
    return stamp(bound.time_ms, filled_with<sizeof(Id)>(bound.edge == Edge::lowest ? 0x00 : 0xFF));
  }
  static Id from_ticket(uint64_t ticket, uint64_t random) {
    return make_uuid(7, ticket >> 4, ticket << 58 | (random & low_bits(58)));
  }
  static std::optional<int64_t> time_ms(const Id& id) {
    return uuid_version(id) == 7 ? Ulid::time_ms(id) : std::nullopt;
  }
};

// | 100 ns since 1582: 48 | version: 4 | the same: 12 | variant: 2 | counter: 14 | random node: 48
// | The counter's two top bits go into the time.
struct UuidV6 {
  using Id = Bytes16;
  static constexpr int64_t kGregorianToUnixMs = 12'219'292'800'000;
  static constexpr uint64_t kMulticastBit = uint64_t{1} << 40;  // says that the node is no MAC

  static Id from_ticket(uint64_t ticket, uint64_t random) {
    const uint64_t steps = ((ticket >> 16) + kGregorianToUnixMs) * 10'000 + (ticket >> 14 & 3);
    return make_uuid(6, steps, ticket << 48 | (random & low_bits(48)) | kMulticastBit);
  }
};

// The Unix microseconds of a UUID of version 1, 6 or 7.
inline std::optional<int64_t> uuid_time_us(const Bytes16& id) {
  const uint64_t high = high_word(id);
  const auto from_steps = [](uint64_t steps) {
    return static_cast<int64_t>(steps / 10) - UuidV6::kGregorianToUnixMs * 1000;
  };
  switch (uuid_version(id)) {
    case 1:
      return from_steps((high & low_bits(12)) << 48 | (high >> 16 & low_bits(16)) << 32 |
                        high >> 32);
    case 6:
      return from_steps((high >> 16) << 12 | (high & low_bits(12)));
    case 7:
      return (high >> 16) * 1000;
    default:
      return std::nullopt;
  }
}

}  // namespace snowid
