// The lock-free claims, from real threads under ThreadSanitizer.
#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "core/generator/generator.h"
#include "core/generator/random_ticket.h"

namespace snowid {
namespace {

constexpr int kThreads = 4;
constexpr size_t kTicketsEach = 50'000;

// Steady, so that the machine's clock cannot fail the test.
struct Server {
  static int64_t now_ms() {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  }
  static Horizon cover(int64_t time_ms, Horizon held) { return held.covering(time_ms, now_ms()); }
};

// Each thread runs its own copy of `claim`.
template <class Claim>
void expect_unique_and_ordered(Claim claim) {
  std::array<std::vector<uint64_t>, kThreads> tickets;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (auto& own : tickets) {
    threads.emplace_back([&own, claim]() mutable {
      while (own.size() < kTicketsEach) own.push_back(claim());
    });
  }
  for (auto& thread : threads) thread.join();

  std::vector<uint64_t> all;
  for (const auto& own : tickets) {
    EXPECT_TRUE(std::is_sorted(own.begin(), own.end()));
    all.insert(all.end(), own.begin(), own.end());
  }
  std::sort(all.begin(), all.end());
  EXPECT_TRUE(std::adjacent_find(all.begin(), all.end()) == all.end()) << "a ticket came twice";
}

void check_guard(int32_t cache) {
  static constexpr TicketShape kShape{Tick::ms1, 9, {0, kLastUnixMs}};
  Guards guards;
  std::atomic<int> ahead = 0;
  expect_unique_and_ordered([&, generator = Generator()]() mutable {
    for (;;) {
      const Step step = generator.next(guards, Server{}, kShape, {10'000, cache});
      if (step.verdict != Verdict::issue) continue;
      if (step.time_ms > Server::now_ms()) ++ahead;
      return step.ticket;
    }
  });
  EXPECT_EQ(ahead, 0);
}

TEST(Threads, ShareAGuard) { check_guard(1); }
TEST(Threads, ShareAGuardInRuns) { check_guard(16); }

TEST(Threads, ShareARandomGuard) {
  RandomGuard guard;
  expect_unique_and_ordered([&] {
    const RandomReading seen = read_guard(guard, Server::now_ms);
    if (const auto quick = claim_in_same_ms(guard, seen)) return quick;
    return claim_random_ticket(guard, seen, 0, Server::now_ms, [] { return uint64_t{0x7000}; })
        .ticket;
  });
}

}  // namespace
}  // namespace snowid
