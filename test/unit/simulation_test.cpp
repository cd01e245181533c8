// Many backends and databases over the real generator, through clock steps, crashes and restarts.
// Other backends run inside each read of the clock, which is between a claim's load and its swap.
#include <gtest/gtest.h>

#include <memory>
#include <unordered_set>

#include "core/generator/generator.h"
#include "samples.h"

namespace snowid {
namespace {

constexpr TimeRange kAllTime{0, kLastUnixMs};
constexpr TicketShape kShapes[] = {{Tick::ms1, 2, kAllTime},
                                   {Tick::ms1, 6, kAllTime},
                                   {Tick::ms10, 7, kAllTime},
                                   {Tick::s1, 10, kAllTime}};
constexpr size_t kShapeCount = std::size(kShapes);
using PerShapeTicket = std::array<uint64_t, kShapeCount>;

struct Scenario {
  uint64_t seed;
  size_t databases;
  Policy policy;
  bool faults;
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario)
      : scenario_(scenario), samples_(scenario.seed), databases_(scenario.databases) {
    restart();
  }

  void run(int64_t steps) {
    for (int64_t i = 0; i < steps && !testing::Test::HasFailure(); ++i) {
      if (scenario_.faults && samples_.one_in(2000)) disturb();
      if (samples_.one_in(500)) reconnect(any_backend());
      request(any_backend());
    }
  }

  std::array<int64_t, 5> verdicts{};
  int64_t restarts = 0;

 private:
  struct Database {
    int64_t horizon_ms = 0;
    int64_t flushed_horizon_ms = 0;
    PerShapeTicket committed{};
    PerShapeTicket must_exceed{};
  };

  struct Backend {
    Generator generator;
    uint32_t database = 0;
    PerShapeTicket last{};
    bool busy = false;
  };

  // What a restart wipes out.
  struct Life {
    Guards guards;
    HorizonMemory memory;
    std::array<Backend, 12> backends;
    PerShapeTicket last{};
    std::unordered_set<uint64_t> issued;
  };

  struct Server {
    Simulation& simulation;
    uint32_t database;

    int64_t now_ms() const { return simulation.read_clock(); }
    Horizon cover(int64_t time_ms, Horizon held) const {
      simulation.let_others_run();
      if (held.admits(time_ms) && simulation.samples_.one_in(2)) return held;  // the lock is taken
      int64_t& stored_ms = simulation.databases_[database].horizon_ms;
      const Horizon old = simulation.life_->memory.recall(database + 1, stored_ms);
      const Horizon horizon = old.covering(time_ms, simulation.clock_ms_);
      stored_ms = horizon.limit_ms;
      if (horizon != old) simulation.life_->memory.remember(database + 1, horizon);
      return horizon;
    }
  };

  Backend& any_backend() {
    return life_->backends[samples_.uniform(0, std::tuple_size_v<decltype(Life::backends)> - 1)];
  }
  uint32_t any_database() {
    return samples_.uniform(0, static_cast<int64_t>(databases_.size()) - 1);
  }
  void reconnect(Backend& backend) { backend = {{}, any_database()}; }

  void let_others_run() {  // NOLINT(misc-no-recursion): at most one level for each backend
    if (samples_.one_in(8)) request(any_backend());
  }

  int64_t read_clock() {
    if (samples_.one_in(24)) ++clock_ms_;
    const int64_t seen_ms = clock_ms_;
    let_others_run();
    return seen_ms;
  }

  void restart() {
    life_ = std::make_unique<Life>();
    for (Backend& backend : life_->backends) reconnect(backend);
    for (Database& database : databases_) {
      database.horizon_ms = database.flushed_horizon_ms;
      database.must_exceed = database.committed;
    }
    ++restarts;
  }

  void advance() {
    const uint32_t index = any_database();
    Database& database = databases_[index];
    const int64_t target_ms = clock_ms_ + samples_.uniform(-100, 300);
    const Horizon horizon =
        life_->memory.recall(index + 1, database.horizon_ms).advanced_to(target_ms);
    life_->memory.remember(index + 1, horizon);
    database.flushed_horizon_ms = database.horizon_ms = horizon.limit_ms;
    ++life_->guards.generation;
    for (size_t i = 0; i < kShapeCount; ++i) {
      const uint64_t tick = (target_ms - 1) / tick_ms(kShapes[i].tick);
      const uint64_t last_of_tick = ((tick + 1) << kShapes[i].sequence_bits) - 1;
      database.must_exceed[i] = std::max(database.must_exceed[i], last_of_tick);
    }
  }

  void disturb() {
    if (samples_.one_in(3)) restart();
    if (samples_.one_in(4)) advance();
    if (samples_.one_in(2)) clock_ms_ -= samples_.between(0, 1500);
    // The clock catches up in the end, so that most requests get an ID.
    latest_clock_ms_ = std::max(latest_clock_ms_, clock_ms_);
    if (samples_.one_in(2)) clock_ms_ = latest_clock_ms_ + samples_.between(0, 2000);
  }

  void request(Backend& backend) {
    if (backend.busy) return;
    const auto index = static_cast<size_t>(samples_.uniform(0, kShapeCount - 1));
    const TicketShape& shape = kShapes[index];
    const uint64_t last_before = life_->last[index];
    const int64_t started_ms = clock_ms_;
    backend.busy = true;
    const Step step = backend.generator.next(life_->guards, Server{*this, backend.database}, shape,
                                             scenario_.policy);
    backend.busy = false;
    ++verdicts[static_cast<size_t>(step.verdict)];
    if (step.verdict != Verdict::issue) return;

    Database& database = databases_[backend.database];
    const uint64_t ticket = step.ticket;
    ASSERT_TRUE(life_->issued.insert(ticket * kShapeCount + index).second) << "unique";
    ASSERT_EQ(ticket >> shape.sequence_bits, step.time_ms / tick_ms(shape.tick)) << "in its tick";
    ASSERT_GT(ticket, backend.last[index]) << "ordered in a backend";
    ASSERT_TRUE(scenario_.policy.cache > 1 || ticket > last_before) << "ordered across backends";
    ASSERT_GT(ticket, database.must_exceed[index]) << "durable";
    ASSERT_GT(step.time_ms + tick_ms(shape.tick), started_ms) << "not stale";
    ASSERT_LE(step.time_ms - clock_ms_, scenario_.faults ? scenario_.policy.max_drift_ms : 0)
        << "truthful";
    backend.last[index] = ticket;
    life_->last[index] = std::max(life_->last[index], ticket);

    // A commit flushes the WAL, and so every horizon written before it.
    if (samples_.one_in(50)) {
      database.committed[index] = std::max(database.committed[index], ticket);
      for (Database& each : databases_) each.flushed_horizon_ms = each.horizon_ms;
    }
  }

  Scenario scenario_;
  Samples samples_;
  std::vector<Database> databases_;
  std::unique_ptr<Life> life_;
  int64_t clock_ms_ = 1'800'000'000'000;
  int64_t latest_clock_ms_ = 0;
};

void check(const Scenario& scenario, int64_t steps) {
  Simulation simulation(scenario);
  simulation.run(steps);
  const auto count = [&](Verdict verdict) {
    return simulation.verdicts[static_cast<size_t>(verdict)];
  };
  EXPECT_GT(count(Verdict::issue), steps / 4);
  EXPECT_GT(count(Verdict::tick_used_up), 0);
  EXPECT_EQ(count(Verdict::clock_behind) > 0, scenario.faults);
  EXPECT_EQ(simulation.restarts > 100, scenario.faults);
}

TEST(Simulation, LoadAloneNeverRunsAhead) { check({1, 3, {10'000, 1}, false}, 1'000'000); }
TEST(Simulation, Faults) { check({2, 3, {1000, 1}, true}, 3'000'000); }
TEST(Simulation, FaultsWithRuns) { check({3, 3, {1000, 7}, true}, 2'000'000); }
TEST(Simulation, FaultsWithNoDriftAllowed) { check({4, 1, {0, 4}, true}, 2'000'000); }
TEST(Simulation, FaultsWithManyDatabases) { check({5, 200, {1200, 2}, true}, 2'000'000); }

}  // namespace
}  // namespace snowid
