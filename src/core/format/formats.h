// The bits of the formats that are wider than a bigint. A format has some of:
//   stamp(time_ms, filler)       an ID of that time, with its other bits from `filler`
//   from_ticket(ticket, random)  an ID that sorts as its ticket does (see random_ticket.h)
//   time_ms(id)
#pragma once

#include <optional>

#include "core/bytes.h"
#include "core/time_range.h"

namespace snowid {

// Unix ms 48, counter 16, random 64.
struct Ulid {
  using Id = Bytes16;
  static constexpr const char* kName = "ULID";
  static constexpr TimeRange kRange{0, low_bits(48)};

  static Id stamp(int64_t time_ms, const Id& filler) {
    const uint64_t counter = high_word(filler) & low_bits(16);
    return from_words(static_cast<uint64_t>(time_ms) << 16 | counter, low_word(filler));
  }
  static Id from_ticket(uint64_t ticket, uint64_t random) { return from_words(ticket, random); }
  static std::optional<int64_t> time_ms(const Id& id) { return high_word(id) >> 16; }
};

// The version of an RFC 9562 UUID; 0 for the other variants.
inline int uuid_version(const Bytes16& id) { return id[8] >> 6 == 2 ? id[6] >> 4 : 0; }

// Sets the version and the variant around 60 high and 62 low bits.
inline Bytes16 make_uuid(uint64_t version, uint64_t high, uint64_t low) {
  return from_words((high >> 12) << 16 | version << 12 | (high & low_bits(12)),
                    uint64_t{2} << 62 | (low & low_bits(62)));
}

// Unix ms 48, counter 16, random 58.
struct UuidV7 {
  using Id = Bytes16;
  static constexpr const char* kName = "UUIDv7";
  static constexpr TimeRange kRange = Ulid::kRange;

  static Id stamp(int64_t time_ms, const Id& filler) {
    const uint64_t counter = high_word(filler) & low_bits(12);
    return make_uuid(7, static_cast<uint64_t>(time_ms) << 12 | counter, low_word(filler));
  }
  static Id from_ticket(uint64_t ticket, uint64_t random) {
    return make_uuid(7, ticket >> 4, ticket << 58 | (random & low_bits(58)));
  }
  static std::optional<int64_t> time_ms(const Id& id) {
    return uuid_version(id) == 7 ? Ulid::time_ms(id) : std::nullopt;
  }
};

// 100 ns steps since 1582 in 60 bits, clock sequence 14, node 48. The counter's two top bits go
// into the time and the rest is the clock sequence.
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

// Seconds since Unix 1400000000 in 32 bits, random 128.
struct Ksuid {
  using Id = Bytes<20>;
  static constexpr const char* kName = "KSUID";
  static constexpr int64_t kTickMs = 1000;
  static constexpr int64_t kEpochMs = 1'400'000'000'000;
  static constexpr TimeRange kRange{kEpochMs, kEpochMs + (kTickMs << 32) - 1};

  static Id stamp(int64_t time_ms, Id filler) {
    const auto seconds = static_cast<uint64_t>((time_ms - kEpochMs) / kTickMs);
    store_word(filler.data(), seconds << 32 | (load_word(filler.data()) & low_bits(32)));
    return filler;
  }
  static std::optional<int64_t> time_ms(const Id& id) {
    return kEpochMs + static_cast<int64_t>(load_word(id.data()) >> 32) * kTickMs;
  }
};

// Unix ms 64, worker 48, sequence 16.
struct Flake {
  static constexpr int kWorkerBits = 48;
  static constexpr int kSequenceBits = 16;
  static constexpr TimeRange kRange{0, kLastUnixMs};

  static Bytes16 pack(Parts parts) {
    const auto worker = static_cast<uint64_t>(parts.worker);
    return from_words(parts.time_ms, worker << kSequenceBits | parts.sequence);
  }
  static std::optional<Parts> unpack(const Bytes16& id) {
    const auto time_ms = static_cast<int64_t>(high_word(id));
    if (!kRange.holds(time_ms)) return std::nullopt;
    return Parts{time_ms, static_cast<int64_t>(low_word(id) >> kSequenceBits),
                 static_cast<int32_t>(low_word(id) & low_bits(kSequenceBits))};
  }
};

// The lowest or the highest ID of the tick that holds a time.
template <class Format>
typename Format::Id bound_of(Bound bound) {
  bound = saturate(Format::kRange, bound);
  typename Format::Id filler;
  filler.fill(bound.edge == Edge::lowest ? 0x00 : 0xFF);
  return Format::stamp(bound.time_ms, filler);
}

}  // namespace snowid
