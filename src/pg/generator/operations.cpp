// The operator's controls. They check privileges themselves, since a REVOKE would make the
// database owner's GRANT ... ON ALL FUNCTIONS fail.
#include "pg/generator/answered.h"
#include "pg/generator/horizon_store.h"
#include "pg/generator/issue.h"
#include "pg/generator/settings.h"
#include "pg/generator/shared.h"
#include "pg/support/errors.h"
#include "pg/support/sequence.h"
#include "pg/support/unnamed_layout.h"
#include "pg/worker/worker_id.h"
#include "pg/worker/writer_store.h"

namespace snowid {
namespace {

// Beyond this, an ID that comes with no layout is most likely of another one.
constexpr int64_t kLongestUnnamedAdvanceMs = int64_t{SECS_PER_DAY} * 1000;

MaybeDatum time_if_any(int64_t unix_ms) {
  return unix_ms > 0 ? time_datum(std::min(unix_ms, kLastUnixMs)) : MaybeDatum{};
}

Datum count_datum(const std::atomic<uint64_t>& count) { return UInt64GetDatum(count.load()); }

}  // namespace

SQL_FUNCTION(snowid_read_status) {
  const Horizon horizon = lock_horizon(fcinfo->flinfo->fn_oid);
  unlock_horizon();
  const Shared& state = shared();
  const int64_t last_issued_ms = state.guards.last_issued_ms();
  const int64_t drift_ms = std::max(last_issued_ms, horizon.floor_ms) - clock_ms();
  const WorkerId worker = find_worker_id(fcinfo->flinfo->fn_oid);
  return row_datum(
      fcinfo,
      {worker.value != kNoWorkerId ? Int64GetDatum(worker.value) : MaybeDatum{},
       text_datum(worker.source), time_if_any(last_issued_ms), time_if_any(horizon.limit_ms),
       interval_datum(std::max<int64_t>(drift_ms, 0)), count_datum(state.overflow_waits),
       count_datum(state.clock_waits), count_datum(state.refusals)});
}

SQL_FUNCTION(snowid_max_drift) { return interval_datum(settings.max_drift_ms); }

SQL_FUNCTION(snowid_read_writer) {
  const WorkerId worker = find_worker_id(fcinfo->flinfo->fn_oid);
  if (worker.value == kNoWorkerId) {
    return row_datum(
        fcinfo, {BoolGetDatum(false), text_datum(psprintf("%s. %s", worker.problem, worker.detail)),
                 text_datum(worker.hint)});
  }
  bool unconfirmed = false;
  if (!RecoveryInProgress()) {  // a standby is no writer yet
    const WriterChange change = read_writer(fcinfo->flinfo->fn_oid, worker.value);
    unconfirmed = change.last.followed_by(change.here).unconfirmed();
  }
  return row_datum(fcinfo, {BoolGetDatum(unconfirmed), MaybeDatum{}, MaybeDatum{}});
}

SQL_FUNCTION(snowid_confirm_worker_id) {
  require_database_owner(fcinfo);
  require_writable(fcinfo);
  const Oid self = fcinfo->flinfo->fn_oid;
  const WriterChange change = read_writer(self, require_worker_id(self, kMostWorkerBits).value);
  lock_horizon(self);
  write_sequence(change.sequence, change.last.followed_by(change.here).confirmed().stored());
  unlock_horizon();
  PG_RETURN_VOID();
}

SQL_FUNCTION(snowid_snowflake_advance) {
  require_database_owner(fcinfo);
  require_writable(fcinfo);
  const Layout& layout = layout_of_id(fcinfo);
  require_id_in_layout(layout, PG_GETARG_INT64(0));
  const int64_t next_tick_ms = layout.unpack(PG_GETARG_INT64(0))->time_ms + tick_ms(layout.tick);
  if (PG_NARGS() == 1 &&
      next_tick_ms - clock_ms() > settings.max_drift_ms + kLongestUnnamedAdvanceMs) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("ID " INT64_FORMAT " is far in the future in the default layout",
                   PG_GETARG_INT64(0)),
            errdetail("Advancing to it would stop this database's Snowflakes until %s.",
                      time_text(next_tick_ms - settings.max_drift_ms)),
            errhint("Name its layout, as in snowflake_advance(id, 'twitter'). snowid_inspect() "
                    "shows its time in each preset."));
  }

  // Invariant: the store comes before the new generation. A backend that sees the generation then
  // reads the new horizon, and one that read the old horizon has yet to see the generation.
  store_horizon(lock_horizon(fcinfo->flinfo->fn_oid).advanced_to(next_tick_ms));
  ++shared().guards.generation;
  unlock_horizon();

  if (next_tick_ms - clock_ms() > std::max<int64_t>(settings.max_drift_ms, tick_ms(layout.tick))) {
    ereport(WARNING, errmsg("the ID is further ahead of the clock than snowid.max_drift"),
            errdetail("This database makes no Snowflake or Flake until %s.",
                      time_text(next_tick_ms - settings.max_drift_ms)),
            errhint("If the ID or its layout was wrong, a superuser can call snowid_reset()."));
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(snowid_reset) {
  if (!superuser()) {
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("must be superuser to call snowid_reset()"));
  }
  require_writable(fcinfo);
  Guards& guards = shared().guards;
  const Horizon horizon = lock_horizon(fcinfo->flinfo->fn_oid);
  const int64_t reached_ms = std::max(guards.last_issued_ms(), horizon.floor_ms);

  // The other databases fall back on their horizons before the guards stop protecting them.
  forget_all_horizons();
  store_horizon(horizon.rewound_to(clock_ms()));
  ++guards.generation;
  guards.rewind(clock_ms);
  unlock_horizon();
  forget_answers(fcinfo->flinfo->fn_oid);

  ereport(WARNING,
          errmsg("snowid now follows the clock, and gives up its promises for IDs ahead of it"),
          reached_ms > clock_ms()
              ? errdetail("New IDs sort before those with times up to %s, and can repeat them once "
                          "the clock gets there.",
                          time_text(reached_ms))
              : errdetail("No ID of this database was ahead of the clock."),
          errhint("Give this server an unused snowid.worker_id to rule out repeats. Each database "
                  "whose horizon is far ahead needs its own snowid_reset()."));
  PG_RETURN_VOID();
}

}  // namespace snowid
