// Writers and pollers over the real generator and ledger. Each is a coroutine that may lose its
// turn at any access to the ledger and at any read of the clock, for a moment or for long.
#include <gtest/gtest.h>
#include <ucontext.h>

#include <memory>

#include "core/settled/account.h"
#include "core/settled/holder.h"
#include "samples.h"

namespace snowid {
namespace {

void maybe_switch();

struct Word {
  uint64_t value = 0;

  uint64_t load() const { return maybe_switch(), value; }
  void store(uint64_t next) { maybe_switch(), value = next; }
  uint64_t fetch_add(uint64_t more) { return maybe_switch(), (value += more) - more; }
  bool compare_exchange_strong(uint64_t& expected, uint64_t next) {
    maybe_switch();
    const bool same = value == expected;
    same ? value = next : expected = value;
    return same;
  }
};

// So small that it is lapped, and that prepared holds are reused at once.
using SmallLedger = Ledger<Word, 16>;
constexpr size_t kWriters = 5, kBackends = kWriters + 3, kPrepared = 2, kDatabases = 2;
constexpr Layout kLayouts[] = {{0, Tick::ms1, 50, 3, 6}, {0, Tick::ms10, 48, 3, 7, true}};
constexpr size_t kLayoutCount = std::size(kLayouts);
using PerLayoutId = std::array<int64_t, kLayoutCount>;

struct Scenario {
  uint64_t seed;
  int32_t cache;
  bool faults;
  bool workers_differ;
  int prepared_one_in = 6;
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario) : scenario_(scenario), samples_(scenario.seed) {}

  void run(int turns) {
    running = this;
    restart();
    for (int turn = 0; turn < turns && !testing::Test::HasFailure(); ++turn) {
      if (scenario_.faults && samples_.one_in(3000)) disturb();
      Backend& backend = life_->backends[samples_.uniform(0, kBackends - 1)];
      if (turn < backend.asleep_until) continue;
      if (samples_.one_in(40)) backend.asleep_until = turn + samples_.uniform(0, 600);
      current_ = &backend;
      swapcontext(&scheduler_, &backend.context);
      current_ = nullptr;
    }
  }

  void maybe_switch() {
    if (current_ != nullptr && samples_.one_in(6)) swapcontext(&current_->context, &scheduler_);
  }

  static inline Simulation* running = nullptr;
  int answers = 0, too_old = 0, held_back = 0, quiet_answers = 0, restarts = 0;

 private:
  struct Transaction {
    uint32_t database;
    PerLayoutId lowest_id{INT64_MAX, INT64_MAX};
    PerLayoutId highest_id{-1, -1};
    std::array<uint64_t, kLayoutCount> locked_ticket{};
    bool ended = false;
    size_t ended_as = 0;  // its place in ended_
    bool committed = false;
  };

  struct Database {
    int64_t horizon_ms = 0;
    int64_t flushed_horizon_ms = 0;
    PerLayoutId promised{-1, -1};
    PerLayoutId committed{-1, -1};
  };

  struct Backend {
    ucontext_t context;
    std::array<char, 1 << 16> stack;
    int64_t asleep_until = 0;
    Generator generator;
    Holder<SmallLedger> holder;
  };

  // What a restart wipes out.
  struct Life {
    Guards guards;
    HorizonMemory memory;
    std::array<Account<Word>, kDatabases> accounts{};
    std::array<SmallLedger::Hold, kWriters> running{};
    std::array<SmallLedger::Hold, kPrepared> prepared{};
    SmallLedger::Commits commits{};
    SmallLedger ledger{running, prepared, &commits};
    std::array<Backend, kBackends> backends;
    std::array<std::array<Word, kLayoutCount>, kDatabases> highest_answer{};
    std::array<PerLayoutId, kDatabases> answered{};
    std::array<int, kDatabases> open{};
    std::array<int, kDatabases> begun{};
    int being_prepared = 0;
  };

  struct Server {
    Simulation& simulation;
    uint32_t database;

    int64_t now_ms() const {
      const int64_t seen_ms = simulation.clock_ms_ += simulation.samples_.one_in(12) ? 1 : 0;
      simulation.maybe_switch();
      return seen_ms;
    }
    Horizon horizon() const {
      const int64_t stored_ms = simulation.databases_[database].horizon_ms;
      return simulation.life_->memory.recall(database + 1, stored_ms);
    }
    // A horizon that is just being stored looks like a floor.
    int64_t floor_ms() const {
      return simulation.samples_.one_in(4) ? horizon().limit_ms : horizon().floor_ms;
    }
    Horizon cover(int64_t time_ms, Horizon /*held*/) const {
      const Horizon moved = horizon().covering(time_ms, simulation.clock_ms_);
      simulation.databases_[database].horizon_ms = moved.limit_ms;
      simulation.life_->memory.remember(database + 1, moved);
      return moved;
    }
  };

  void restart() {
    life_ = std::make_unique<Life>();
    for (Database& database : databases_) database.horizon_ms = database.flushed_horizon_ms;
    for (size_t i = 0; i < prepared_.size(); ++i) {
      const Transaction& transaction = transactions_[prepared_[i]];
      SmallLedger::Hold& hold = life_->prepared[i];
      hold.xid.value = prepared_[i];
      hold.database.value = transaction.database;
      for (size_t layout = 0; layout < kLayoutCount; ++layout) {
        const size_t guard = guard_number(kLayouts[layout].shape());
        hold.first_ticket[guard].value = transaction.locked_ticket[layout];
      }
      ++life_->open[transaction.database];
    }
    for (Backend& backend : life_->backends) {
      getcontext(&backend.context);
      backend.context.uc_stack = {
          .ss_sp = backend.stack.data(), .ss_flags = 0, .ss_size = backend.stack.size()};
      makecontext(
          &backend.context, [] { running->serve(); }, 0);
    }
    ++restarts;
  }

  void disturb() {
    latest_clock_ms_ = std::max(latest_clock_ms_, clock_ms_);
    clock_ms_ = latest_clock_ms_ + samples_.between(-600, 600);
    if (samples_.one_in(2)) restart();
  }

  [[noreturn]] void serve() {
    const size_t index = current_ - life_->backends.data();
    const auto database = static_cast<uint32_t>(index % 4 == 3);
    const uint64_t worker = scenario_.workers_differ ? samples_.uniform(0, 7) : 5;
    if (index >= kWriters) {
      for (;;) poll(static_cast<uint32_t>(samples_.one_in(4)));
    }
    while (!samples_.one_in(scenario_.workers_differ ? 300 : 3)) maybe_switch();
    life_->running[index].database.store(database);
    life_->accounts[database].admit_worker(worker, life_->guards);
    for (;;) {
      write(*current_, life_->running[index], database, worker);
      while (!samples_.one_in(60)) maybe_switch();
    }
  }

  Account<Word>& open_account(uint32_t database) {
    Account<Word>& account = life_->accounts[database];
    if (!account.is_open()) account.open(Server{*this, database}.horizon());
    return account;
  }

  Step take_step(Backend& backend, uint32_t database, const TicketShape& shape) {
    for (;;) {
      const int32_t cache = backend.holder.usable_cache(guard_number(shape), scenario_.cache);
      const Step step =
          backend.generator.next(life_->guards, Server{*this, database}, shape, {10'000, cache});
      if (step.verdict == Verdict::issue) return step;
    }
  }

  void write(Backend& backend, SmallLedger::Hold& hold, uint32_t database, uint64_t worker) {
    Transaction made{database};
    Account<Word>& account = open_account(database);
    int64_t latest_ms = 0;
    ++life_->open[database];
    ++life_->begun[database];
    do {
      const size_t layout = samples_.uniform(0, kLayoutCount - 1);
      const TicketShape shape = kLayouts[layout].shape();
      const size_t guard = guard_number(shape);
      Step step{};
      const auto claim = [&] { return (step = take_step(backend, database, shape)).ticket; };
      if (backend.holder.taken(guard) != 0) {
        claim();
      } else {
        backend.holder.take_first(hold, guard, life_->guards.of(shape), life_->commits.count(),
                                  claim);
        made.locked_ticket[layout] = step.ticket & ~low_bits(shape.sequence_bits);
      }
      backend.holder.count(guard);
      latest_ms = std::max(latest_ms, step.time_ms);
      const int64_t id = kLayouts[layout].pack(
          {step.time_ms, static_cast<int64_t>(worker),
           static_cast<int32_t>(step.ticket & low_bits(shape.sequence_bits))});
      ASSERT_GT(id, databases_[database].promised[layout]) << "no later ID is at or below";
      made.lowest_id[layout] = std::min(made.lowest_id[layout], id);
      made.highest_id[layout] = std::max(made.highest_id[layout], id);
    } while (!samples_.one_in(3));

    const uint64_t xid = transactions_.size();
    transactions_.push_back(made);
    maybe_switch();
    const bool prepares = samples_.one_in(scenario_.prepared_one_in);
    while (prepares && prepared_.size() == kPrepared) maybe_switch();
    if (prepares) {
      flush();
      prepared_.push_back(xid);
      ++life_->being_prepared;
      life_->ledger.add_prepared(xid, hold, [&](uint64_t x) { return transactions_[x].ended; });
      account.commit(latest_ms);
    } else if (end(xid)) {
      backend.holder.add_commit(life_->ledger, hold, xid);
      account.commit(latest_ms);
    }
    backend.holder.release(hold);
    --(prepares ? life_->being_prepared : life_->open[database]);
  }

  void flush() {
    for (Database& each : databases_) each.flushed_horizon_ms = each.horizon_ms;
  }

  // Returns whether it committed.
  bool end(uint64_t xid) {
    Transaction& transaction = transactions_[xid];
    transaction.ended = true;
    transaction.ended_as = ended_.size();
    transaction.committed = !samples_.one_in(4);
    ended_.push_back(xid);
    if (!transaction.committed) return false;
    flush();
    Database& database = databases_[transaction.database];
    for (size_t layout = 0; layout < kLayoutCount; ++layout) {
      EXPECT_GT(transaction.lowest_id[layout], database.promised[layout]) << "a row came late";
      database.committed[layout] =
          std::max(database.committed[layout], transaction.highest_id[layout]);
    }
    return true;
  }

  void end_a_prepared_one() {
    if (prepared_.empty() || life_->being_prepared != 0) return;
    const auto chosen = prepared_.begin() + samples_.uniform(0, std::ssize(prepared_) - 1);
    --life_->open[transactions_[*chosen].database];
    end(*chosen);
    prepared_.erase(chosen);
  }

  void poll(uint32_t database) {
    if (samples_.one_in(2)) end_a_prepared_one();
    const size_t layout = samples_.uniform(0, kLayoutCount - 1);
    const TicketShape shape = kLayouts[layout].shape();
    const size_t snapshot = ended_.size();
    const int64_t highest_visible = databases_[database].committed[layout];
    const int quiet_since = life_->open[database] == 0 ? life_->begun[database] : -1;
    const int64_t answered_before = life_->answered[database][layout];

    Account<Word>& account = open_account(database);
    uint64_t worker = 0;
    const auto find_ceiling = [&] {
      const uint64_t ceiling = account.ceiling(life_->guards, shape, Server{*this, database});
      worker = account.lowest_worker();
      return ceiling;
    };
    const auto first = life_->ledger.first_unsettled(
        database, guard_number(shape), life_->highest_answer[database][layout], find_ceiling,
        [&](uint64_t xid) {
          return transactions_[xid].ended && transactions_[xid].ended_as < snapshot;
        });
    if (!first) {
      ASSERT_GT(ended_.size(), snapshot) << "a new snapshot is never too old";
      ++too_old;
      return;
    }

    const int64_t answer = snowflake_before(kLayouts[layout], *first, worker);
    for (size_t i = snapshot; i < ended_.size(); ++i) {
      const Transaction& unseen = transactions_[ended_[i]];
      if (unseen.committed && unseen.database == database) {
        ASSERT_GT(unseen.lowest_id[layout], answer) << "a row is out of the snapshot's sight";
      }
    }
    if (quiet_since == life_->begun[database] && !scenario_.workers_differ) {
      ASSERT_GE(answer, highest_visible) << "with no writer open, all is settled";
      ++quiet_answers;
    }
    if (!scenario_.workers_differ && answered_before > 0) {
      ASSERT_GE(answer, answered_before) << "a later snapshot's answer is no lower";
    }
    int64_t& answered = life_->answered[database][layout];
    answered = std::max(answered, answer);
    int64_t& promised = databases_[database].promised[layout];
    promised = std::max(promised, answer);
    held_back += answer < highest_visible ? 1 : 0;
    ++answers;
  }

  Scenario scenario_;
  Samples samples_;
  ucontext_t scheduler_{};
  Backend* current_ = nullptr;
  std::unique_ptr<Life> life_;
  std::array<Database, kDatabases> databases_{};
  std::vector<Transaction> transactions_{Transaction{}};  // by xid
  std::vector<uint64_t> ended_;
  std::vector<uint64_t> prepared_;
  int64_t clock_ms_ = 1'800'000'000'000;
  int64_t latest_clock_ms_ = 0;
};

void maybe_switch() { Simulation::running->maybe_switch(); }

void check(const Scenario& scenario) {
  Simulation simulation(scenario);
  simulation.run(1'500'000);
  EXPECT_GT(simulation.answers, 10'000);
  EXPECT_GT(simulation.held_back, 1000);
  EXPECT_EQ(simulation.restarts > 100, scenario.faults);
  if (scenario.prepared_one_in == 1) return;  // then one is always open, and few commit
  EXPECT_GT(simulation.too_old, 0);
  EXPECT_EQ(simulation.quiet_answers > 1000, !scenario.workers_differ);
}

TEST(Settled, Races) { check({1, 1, false, false}); }
TEST(Settled, OnlyPreparedTransactions) { check({5, 1, false, false, 1}); }
TEST(Settled, FaultsWithRuns) { check({2, 4, true, false}); }
TEST(Settled, FaultsWithSeveralWorkerIds) { check({3, 2, true, true}); }

TEST(Settled, AnswersLieBetweenNeighbouringIds) {
  Samples samples(4);
  for (int round = 0; round < kRounds; ++round) {
    const Layout layout = samples.layout();
    const TicketShape shape = layout.shape();
    const auto parts = *layout.unpack(samples.between(0, layout.highest_id()));
    const uint64_t tick_start = first_ticket_from(shape, parts.time_ms);
    if (static_cast<uint64_t>(parts.time_ms) >= UINT64_MAX >> shape.sequence_bits) continue;
    const uint64_t ticket = tick_start + parts.sequence;
    ASSERT_LT(snowflake_before(layout, ticket, parts.worker), layout.pack(parts));
    ASSERT_GE(snowflake_before(layout, ticket + 1, parts.worker), layout.pack(parts));
    ASSERT_EQ(snowflake_before(layout, 0, parts.worker), -1);
    ASSERT_EQ(snowflake_before(layout, kNoTicket, parts.worker), layout.highest_id());
  }
}

}  // namespace
}  // namespace snowid
