#include <gtest/gtest.h>

#include "core/format/flake.h"
#include "core/format/ksuid.h"
#include "core/format/uuid.h"
#include "samples.h"

namespace snowid {
namespace {

template <class Format>
void check_bounds(int64_t tick) {
  Samples samples(1);
  constexpr TimeRange kRange = Format::kRange;
  for (int i = 0; i < kRounds; ++i) {
    const int64_t time = samples.between(kRange.first_ms, kRange.last_ms);
    const auto id = Format::stamp(time, samples.bytes<sizeof(typename Format::Id)>());
    ASSERT_EQ(Format::time_ms(id), time / tick * tick);
    ASSERT_LE(Format::bound_of({time, Edge::lowest}), id);
    ASSERT_GE(Format::bound_of({time, Edge::highest}), id);
    if (!kRange.holds(time + tick)) continue;
    ASSERT_LT(Format::bound_of({time, Edge::highest}),
              Format::bound_of({time + tick, Edge::lowest}));
  }
  EXPECT_EQ(Format::bound_of({kRange.first_ms - 1, Edge::highest}),
            Format::bound_of({kRange.first_ms, Edge::lowest}));
  EXPECT_EQ(Format::bound_of({kRange.last_ms + 1, Edge::lowest}),
            Format::bound_of({kRange.last_ms, Edge::highest}));
}

TEST(Bounds, HoldEveryUlid) { check_bounds<Ulid>(1); }
TEST(Bounds, HoldEveryUuidV7) { check_bounds<UuidV7>(1); }
TEST(Bounds, HoldEveryKsuid) { check_bounds<Ksuid>(1000); }

TEST(Tickets, OrderTheirIdsWhateverTheRandomBits) {
  Samples samples(2);
  for (int i = 0; i < kRounds; ++i) {
    const int64_t time = samples.between(0, int64_t{1} << 46);
    const uint64_t ticket = time << 16 | (samples.between(0, 0xFFFF) | low_bits(i % 17));
    ASSERT_LT(Ulid::from_ticket(ticket, UINT64_MAX), Ulid::from_ticket(ticket + 1, 0));
    ASSERT_LT(UuidV7::from_ticket(ticket, UINT64_MAX), UuidV7::from_ticket(ticket + 1, 0));
    ASSERT_LT(UuidV6::from_ticket(ticket, UINT64_MAX), UuidV6::from_ticket(ticket + 1, 0));
    ASSERT_EQ(UuidV7::time_ms(UuidV7::from_ticket(ticket, UINT64_MAX)), time);
    ASSERT_EQ(uuid_time_us(UuidV6::from_ticket(ticket, UINT64_MAX)), time * 1000);
  }
}

TEST(Flakes, RoundTrip) {
  Samples samples(3);
  for (int i = 0; i < kRounds; ++i) {
    const Parts parts{samples.between(0, kLastUnixMs), samples.between(0, low_bits(48)),
                      static_cast<int32_t>(samples.between(0, 0xFFFF))};
    ASSERT_EQ(Flake::unpack(Flake::pack(parts)), parts);
  }
  EXPECT_FALSE(Flake::unpack(from_words(kLastUnixMs + 1, 0)));
}

TEST(Layouts, RoundTripTheirIdsWithinTheirBounds) {
  Samples samples(4);
  for (int i = 0; i < kRounds; ++i) {
    const Layout layout = samples.layout();
    const int64_t tick = tick_ms(layout.tick);
    const int64_t time = samples.between(layout.epoch_ms, layout.range().last_ms);
    const Parts parts{time / tick * tick,
                      samples.between(0, static_cast<int64_t>(low_bits(layout.worker_bits))),
                      static_cast<int32_t>(samples.between(0, (1 << layout.sequence_bits) - 1))};
    const int64_t id = layout.pack({time, parts.worker, parts.sequence});
    ASSERT_EQ(layout.unpack(id), parts) << describe_layout(layout).data();
    ASSERT_LE(layout.bound_of({time, Edge::lowest}), id);
    ASSERT_GE(layout.bound_of({time, Edge::highest}), id);
    if (layout.range().holds(time + tick)) {
      ASSERT_EQ(layout.bound_of({time, Edge::highest}) + 1,
                layout.bound_of({time + tick, Edge::lowest}));
    }
    ASSERT_FALSE(layout.unpack(-1));
    ASSERT_TRUE(layout.highest_id() == INT64_MAX || !layout.unpack(layout.highest_id() + 1));
  }
}

TEST(Layouts, RoundTripTheirText) {
  Samples samples(5);
  for (int i = 0; i < kRounds; ++i) {
    const Layout layout = samples.layout();
    ASSERT_EQ(parse_layout(print_layout(layout).data()).value, layout)
        << print_layout(layout).data();
  }
}

}  // namespace
}  // namespace snowid
