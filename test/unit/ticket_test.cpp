#include <gtest/gtest.h>

#include "core/generator/generator.h"
#include "core/generator/random_ticket.h"

namespace snowid {
namespace {

constexpr int64_t kNow = 1'800'000'000'000;
constexpr int64_t kDrift = 10'000;
constexpr TicketShape kShape{Tick::ms1, 12, {kNow - 100'000, kNow + 100'000}};

constexpr uint64_t ticket(int64_t tick, uint64_t sequence) { return tick << 12 | sequence; }

void expect_issue(const Step& step, int64_t time_ms, uint64_t sequence) {
  EXPECT_EQ(step.verdict, Verdict::issue);
  EXPECT_EQ(step.time_ms, time_ms);
  EXPECT_EQ(step.ticket & low_bits(12), sequence);
}

TEST(NextTicket, StartsEachTickAtZeroAndCountsOn) {
  expect_issue(next_ticket(kShape, ticket(kNow - 1, 77), kNow, 0, kDrift), kNow, 0);
  expect_issue(next_ticket(kShape, ticket(kNow, 77), kNow, 0, kDrift), kNow, 78);
}

TEST(NextTicket, WaitsForAUsedUpTick) {
  EXPECT_EQ(next_ticket(kShape, ticket(kNow, 4095), kNow, 0, kDrift).verdict,
            Verdict::tick_used_up);
}

TEST(NextTicket, CarriesWhileTheClockIsALittleBehind) {
  expect_issue(next_ticket(kShape, ticket(kNow + 1, 5), kNow, 0, kDrift), kNow + 1, 6);
  expect_issue(next_ticket(kShape, ticket(kNow + kDrift - 1, 4095), kNow, 0, kDrift), kNow + kDrift,
               0);
}

TEST(NextTicket, StopsAtMaxDrift) {
  EXPECT_EQ(next_ticket(kShape, ticket(kNow + kDrift, 4095), kNow, 0, kDrift).verdict,
            Verdict::clock_behind);
  EXPECT_EQ(next_ticket(kShape, ticket(kNow + 1, 5), kNow, 0, 0).verdict, Verdict::clock_behind);
  EXPECT_EQ(next_ticket(kShape, 0, kNow, kLastUnixMs + 1, kDrift).verdict, Verdict::clock_behind);
}

TEST(NextTicket, RoundsTheFloorUp) {
  constexpr TicketShape kSeconds{Tick::s1, 12, kShape.range};
  expect_issue(next_ticket(kSeconds, 0, kNow, kNow + 2001, kDrift), kNow + 3000, 0);
  expect_issue(next_ticket(kSeconds, 0, kNow, kNow + 2000, kDrift), kNow + 2000, 0);
}

TEST(NextTicket, NeverWraps) {
  const auto [first, last] = kShape.range;
  EXPECT_EQ(next_ticket(kShape, 0, first - 1, 0, kDrift).verdict, Verdict::before_epoch);
  expect_issue(next_ticket(kShape, 0, last, 0, kDrift), last, 0);
  EXPECT_EQ(next_ticket(kShape, 0, last + 1, 0, kDrift).verdict, Verdict::past_end);
  EXPECT_EQ(next_ticket(kShape, ticket(last, 4095), last - 5, 0, kDrift).verdict,
            Verdict::past_end);
  constexpr TicketShape kWide{Tick::ms1, 20, {0, kLastUnixMs}};
  EXPECT_EQ(next_ticket(kWide, 0, int64_t{1} << 44, 0, kDrift).verdict, Verdict::past_end);
}

TEST(Guards, RewindOnlyWhatIsAheadAndKeepTheCurrentTickClosed) {
  Guards guards;
  guards.last_ticket[0][12] = ticket(kNow + 5000, 3);
  guards.last_ticket[1][12] = ticket(kNow / 10, 3);
  EXPECT_EQ(guards.last_issued_ms(), kNow + 5000);
  guards.rewind([] { return kNow; });
  EXPECT_EQ(guards.last_ticket[0][12], ticket(kNow, 4095));
  EXPECT_EQ(guards.last_ticket[1][12], ticket(kNow / 10, 3));
}

TEST(HorizonMemory, TakesAnyOtherValueAsAFloor) {
  HorizonMemory memory;
  memory.remember(1, {500, 100});
  EXPECT_EQ(memory.recall(1, 500), (Horizon{500, 100}));
  EXPECT_EQ(memory.recall(1, 400), (Horizon{400, 400}));
  EXPECT_EQ(memory.recall(2, 500), (Horizon{500, 500}));
}

TEST(HorizonMemory, AdmitsNothingBetweenAStoreAndItsRecord) {
  HorizonMemory memory;
  memory.remember(1, {500, 100});
  EXPECT_FALSE(memory.recall(1, 750).admits(500));
  memory.remember(1, {750, 100});
  EXPECT_TRUE(memory.recall(1, 750).admits(500));
  EXPECT_FALSE(memory.recall(1, 750).admits(750));
}

TEST(HorizonMemory, ForgetsTheOldestWhenFull) {
  HorizonMemory memory;
  for (uint32_t database = 1; database <= HorizonMemory::kDatabases + 1; ++database) {
    memory.remember(database, {database == 7 ? 500 : 900, 100});
  }
  EXPECT_EQ(memory.recall(7, 500).floor_ms, 500);
  EXPECT_EQ(memory.recall(1, 900).floor_ms, 100);
  EXPECT_EQ(memory.recall(HorizonMemory::kDatabases + 1, 900).floor_ms, 100);
}

RandomStep claim_at(RandomGuard& guard, int64_t now_ms, int64_t max_drift_ms = kDrift) {
  const auto clock_ms = [=] { return now_ms; };
  const RandomReading seen = read_guard(guard, clock_ms);
  if (const auto quick = claim_in_same_ms(guard, seen)) return {quick, 0};
  return claim_random_ticket(guard, seen, max_drift_ms, clock_ms, [] { return UINT64_MAX; });
}

TEST(RandomTicket, ReadsTheClockAgainOnlyAfterALostRace) {
  RandomGuard guard;
  int readings = 0;
  const auto clock_ms = [&] { return kNow + ++readings; };
  const auto claim = [&](RandomReading seen) {
    return claim_random_ticket(guard, seen, 0, clock_ms, [] { return uint64_t{0}; }).ticket >> 16;
  };
  const RandomReading seen = read_guard(guard, clock_ms);
  EXPECT_EQ(claim(seen), kNow + 1);
  EXPECT_EQ(claim(seen), kNow + 2);
}

TEST(RandomTicket, StartsInTheLowerHalfAndCarriesEvenWithNoDriftAllowed) {
  RandomGuard guard;
  const uint64_t first = claim_at(guard, kNow, 0).ticket;
  EXPECT_EQ(first, uint64_t{kNow} << 16 | 0x7FFF);
  for (uint64_t count = 1; count < 200'000; ++count)
    ASSERT_EQ(claim_at(guard, kNow, 0).ticket, first + count);
}

TEST(RandomTicket, FollowsTheClockBackOnlyBeyondMaxDriftAndSaysSoOnce) {
  RandomGuard guard;
  const uint64_t first = claim_at(guard, kNow).ticket;
  EXPECT_EQ(claim_at(guard, kNow - kDrift).ticket, first + 1);
  const RandomStep back = claim_at(guard, kNow - kDrift - 1);
  EXPECT_EQ(back.ticket >> 16, kNow - kDrift - 1);
  EXPECT_EQ(back.followed_back_ms, kDrift + 1);
  EXPECT_EQ(claim_at(guard, kNow - kDrift - 1).followed_back_ms, 0);
}

TEST(RandomTicket, TakesAClockBefore1970) {
  RandomGuard guard;
  EXPECT_EQ(claim_at(guard, -5).ticket >> 16, 0);
}

}  // namespace
}  // namespace snowid
