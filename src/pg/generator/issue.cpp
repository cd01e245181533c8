#include "pg/generator/issue.h"

#include "pg/generator/horizon_store.h"
#include "pg/generator/settings.h"
#include "pg/generator/shared.h"
#include "pg/polling/holding.h"
#include "pg/support/errors.h"
#include "pg/worker/worker_id.h"
#include "pg/worker/writer_store.h"

namespace snowid {
namespace {

// A sleep is this short so that a wait ends soon after the clock is mended.
constexpr int64_t kLongestSleepMs = 20;
// A clock that shows one millisecond for this long has stopped, however low max_wait is.
constexpr int64_t kShortestStallMs = 100;

Generator generator;
int64_t issuing_worker = kNoWorkerId;
bool is_automatic = false;

struct Server {
  FunctionCallInfo fcinfo;

  static int64_t now_ms() { return clock_ms(); }

  // Invariant: only a backend with no horizon to go on under waits for the lock. Its holder may
  // lose the processor, and all the clients would queue behind it.
  pg_noinline Horizon cover(int64_t time_ms, Horizon held) const {
    const Oid function = fcinfo->flinfo->fn_oid;
    const Horizon seen = peek_horizon(function);
    const bool new_writer = read_writer(function, issuing_worker).is_needed();
    const Horizon at_hand = seen.admits(time_ms) ? seen : held;
    const bool can_go_on = at_hand.admits(time_ms) && !new_writer;
    if (can_go_on && at_hand == seen && clock_ms() < seen.due_ms()) return seen;

    const std::optional<Horizon> stored = can_go_on ? try_lock_horizon() : lock_horizon(function);
    if (!stored) return at_hand;
    if (new_writer) {
      record_writer(function, issuing_worker);
      known_worker_id = kNoWorkerId;  // a restore may have made this database a copy
    }
    const Horizon horizon = stored->covering(time_ms, clock_ms());
    if (horizon != stored) store_horizon(horizon);
    unlock_horizon();
    return horizon;
  }
};

// Gives the id for a layout with this many worker bits.
pg_noinline int64_t take_worker_id(Oid function, int bits) {
  if (known_worker_id == kNoWorkerId || !is_automatic) {
    const WorkerId worker = require_worker_id(function, bits);
    if (worker.value != issuing_worker) generator.forget();  // so that the next ID records it
    attached_ledger().entry->account.admit_worker(worker.value, shared().guards);
    issuing_worker = known_worker_id = worker.value;
    is_automatic = worker.is_automatic;
  }
  if (!is_automatic) return issuing_worker;
  const int64_t narrow = narrowed(issuing_worker, bits);
  attached_ledger().entry->account.admit_worker(narrow, shared().guards);
  return narrow;
}

Step try_step(FunctionCallInfo fcinfo, const TicketShape& shape) {
  const int32_t cache = holder.usable_cache(guard_number(shape), settings.cache);
  return generator.next(shared().guards, Server{fcinfo}, shape, {settings.max_drift_ms, cache});
}

int64_t monotonic_ms() {
  instr_time now;
  INSTR_TIME_SET_CURRENT(now);
  return static_cast<int64_t>(INSTR_TIME_GET_MILLISEC(now));
}

void sleep_toward(int64_t time_ms) {
  const int64_t left_us = to_timestamp(time_ms) - GetCurrentTimestamp();
  if (left_us > 1000) {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
              std::min(left_us / 1000, kLongestSleepMs), clock_wait_event());
    ResetLatch(MyLatch);
  } else if (left_us > 0) {
    // A latch counts in whole milliseconds, and would sleep through part of the next tick.
    pgstat_report_wait_start(clock_wait_event());
    pg_usleep(left_us);
    pgstat_report_wait_end();
  }
  CHECK_FOR_INTERRUPTS();
}

double seconds(int64_t ms) { return static_cast<double>(ms) / 1000; }

[[noreturn]] void refuse(const Step& step, TimeRange range) {
  ++shared().refusals;
  generator.forget();  // the next call reads the horizon again, in case it is mended
  const char* now = time_text(step.now_ms);
  switch (step.verdict) {
    case Verdict::before_epoch:
      ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
              errmsg("the clock is %.3f s before the layout's epoch",
                     seconds(range.first_ms - step.now_ms)),
              errdetail("The clock shows %s, and the epoch is %s.", now, time_text(range.first_ms)),
              errhint("Correct the clock, or use a layout with an earlier epoch."));
    case Verdict::past_end:
      ereport(ERROR, errcode(ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED),
              errmsg("the clock is past the layout's last date"),
              errdetail("The clock shows %s, and the layout ends at %s.", now,
                        time_text(range.last_ms)),
              errhint("Correct the clock, or use a layout that lasts longer."));
    case Verdict::tick_used_up:
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the clock has stopped %.3f s behind the next ID",
                     seconds(step.time_ms - step.now_ms)),
              errdetail("It stays at %s, and the IDs of that tick are used up.", now),
              errhint("Correct the clock, or raise snowid.max_wait."));
    default:
      ereport(
          ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("the clock is %.3f s behind earlier IDs", seconds(step.time_ms - step.now_ms)),
          errdetail("The clock shows %s, and the next ID would have the time %s. "
                    "snowid.max_drift is %.3f s and snowid.max_wait is %.3f s.",
                    now, time_text(step.time_ms), seconds(settings.max_drift_ms),
                    seconds(settings.max_wait_ms)),
          errhint("Correct the clock, or raise snowid.max_wait or snowid.max_drift. If the clock "
                  "is right and was once far ahead, a superuser can call snowid_reset()."));
  }
}

// The patience is measured on the monotonic clock, since the wall clock is the one in doubt.
pg_noinline Step wait_for_ticket(FunctionCallInfo fcinfo, const TicketShape& shape) {
  Step step = try_step(fcinfo, shape);
  const int64_t started_ms = monotonic_ms();
  int64_t clock_shown_ms = step.now_ms;
  int64_t clock_moved_ms = started_ms;
  bool counted = false;

  for (int64_t checked_ms = started_ms; step.verdict != Verdict::issue;) {
    const bool used_up = step.verdict == Verdict::tick_used_up;
    const int64_t due_ms = step.time_ms - (used_up ? 0 : settings.max_drift_ms);
    if (step.now_ms != clock_shown_ms) {
      clock_shown_ms = step.now_ms;
      clock_moved_ms = monotonic_ms();
    }
    const bool worth_waiting =
        used_up ? checked_ms - clock_moved_ms <=
                      std::max<int64_t>(settings.max_wait_ms, kShortestStallMs)
                : step.verdict == Verdict::clock_behind &&
                      checked_ms - started_ms + due_ms - step.now_ms <= settings.max_wait_ms;
    if (!worth_waiting) refuse(step, shape.range);

    if (!counted) ++(used_up ? shared().overflow_waits : shared().clock_waits);
    counted = true;
    sleep_toward(due_ms);
    checked_ms = monotonic_ms();  // before the step, so that a pause between them is no stall
    step = try_step(fcinfo, shape);
  }
  return step;
}

Step take_step(FunctionCallInfo fcinfo, const TicketShape& shape) {
  const Step step = try_step(fcinfo, shape);
  return likely(step.verdict == Verdict::issue) ? step : wait_for_ticket(fcinfo, shape);
}

[[gnu::flatten]] pg_noinline Step take_first_step(FunctionCallInfo fcinfo,
                                                  const TicketShape& shape) {
  open_account(fcinfo->flinfo->fn_oid);
  Step step{};
  take_first_ticket(fcinfo, guard_number(shape), shared().guards.of(shape), [&] {
    step = take_step(fcinfo, shape);
    return step.ticket;
  });
  return step;
}

}  // namespace

void set_up_issuing() {
  on_horizon_replaced([] { generator.forget(); });
}

void require_writable(FunctionCallInfo fcinfo) {
  if (likely(!XactReadOnly && !IsInParallelMode())) return;
  const char* command = psprintf("%s()", get_func_name(fcinfo->flinfo->fn_oid));
  PreventCommandIfReadOnly(command);
  PreventCommandIfParallelMode(command);
}

[[gnu::flatten]] Parts issue_parts(FunctionCallInfo fcinfo, const TicketShape& shape,
                                   int worker_bits) {
  require_writable(fcinfo);
  int64_t worker = known_worker_id;
  if (unlikely(worker >> worker_bits != 0))
    worker = take_worker_id(fcinfo->flinfo->fn_oid, worker_bits);
  const size_t guard = guard_number(shape);
  note_call(fcinfo, settings.cache > 1);
  const Step step =
      likely(holder.taken(guard) != 0) ? take_step(fcinfo, shape) : take_first_step(fcinfo, shape);
  holder.count(guard);
  held_times = {std::max(held_times.latest_ms, step.time_ms), generator.horizon_ms()};
  return {step.time_ms, worker, static_cast<int32_t>(step.ticket & low_bits(shape.sequence_bits))};
}

}  // namespace snowid
