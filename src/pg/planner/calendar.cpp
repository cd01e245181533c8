// Turns the value of a time filter into the instants that pass it. These functions run with the
// query, so a cached plan follows the session's time zone. None of them can fail.
#include "pg/planner/calendar.h"

#include "pg/support/datums.h"

namespace snowid {
namespace {

struct Unit {
  const char* name;
  int token;
  Interval length;
};

constexpr Unit kUnits[] = {
    {"microsecond", DTK_MICROSEC, {1, 0, 0}},
    {"millisecond", DTK_MILLISEC, {1000, 0, 0}},
    {"second", DTK_SECOND, {USECS_PER_SEC, 0, 0}},
    {"minute", DTK_MINUTE, {USECS_PER_MINUTE, 0, 0}},
    {"hour", DTK_HOUR, {USECS_PER_HOUR, 0, 0}},
    {"day", DTK_DAY, {0, 1, 0}},
    {"week", DTK_WEEK, {0, 7, 0}},
    {"month", DTK_MONTH, {0, 0, 1}},
    {"quarter", DTK_QUARTER, {0, 0, 3}},
    {"year", DTK_YEAR, {0, 0, 12}},
};

const Unit* find_unit(const char* spelling) {
  int token = 0;
  char* lower = downcase_truncate_identifier(spelling, static_cast<int>(strlen(spelling)), false);
  if (DecodeUnits(0, lower, &token) != UNITS) return nullptr;
  for (const Unit& unit : kUnits) {
    if (unit.token == token) return &unit;
  }
  return nullptr;
}

// Values beyond these are moved in, so that no arithmetic overflows. No ID is older than the first.
constexpr Timestamp kEarliest = -USECS_PER_DAY * 366 * 100;
constexpr Timestamp kLatest = int64_t{200'000} * 366 * USECS_PER_DAY;
// More than any zone's offset or change of offset. Like PostgreSQL, we take changes to be days
// apart.
constexpr int64_t kReach = 26 * USECS_PER_HOUR;

struct Span {
  int64_t low;
  int64_t high;
};

// Without a zone, the session's.
int64_t offset_at(MaybeDatum zone, TimestampTz instant) {
  const Datum time = TimestampTzGetDatum(instant);
  return DatumGetTimestamp(zone ? DirectFunctionCall2(timestamptz_zone, *zone, time)
                                : DirectFunctionCall1(timestamptz_timestamp, time)) -
         instant;
}

Span offsets_near(MaybeDatum zone, int64_t time) {
  const auto [low, high] = std::minmax(
      {offset_at(zone, time - kReach), offset_at(zone, time), offset_at(zone, time + kReach)});
  return {low, high};
}

// Before `low` the zone's clocks show less than `local`, and from `high` on, no less. The two
// differ only for a time that is skipped or comes twice.
Span reaching(MaybeDatum zone, Timestamp local) {
  const Span offsets = offsets_near(zone, local);
  const Span instants{local - offsets.high, local - offsets.low};
  const bool shown_at_low = offset_at(zone, instants.low) == offsets.high;
  const bool shown_at_high = offset_at(zone, instants.high) == offsets.low;
  if (shown_at_low == shown_at_high) return instants;
  return shown_at_low ? Span{instants.low, instants.low} : Span{instants.high, instants.high};
}

// The first start of a unit that is after `local`, or at it.
Timestamp next_start(const Unit& unit, Timestamp local, bool or_at) {
  const Datum start = DirectFunctionCall2(timestamp_trunc, CStringGetTextDatum(unit.name),
                                          TimestampGetDatum(local));
  if (or_at && DatumGetTimestamp(start) == local) return local;
  return DatumGetTimestamp(
      DirectFunctionCall2(timestamp_pl_interval, start, PointerGetDatum(&unit.length)));
}

// First and last included.
struct Passing {
  Span possibly{DT_NOBEGIN, DT_NOEND};
  Span surely{DT_NOEND, DT_NOBEGIN};
};

// The arguments are: value, unit, zone, is_local, strategy.
Passing find_passing(FunctionCallInfo fcinfo, Oid type) {
  const Unit* unit = find_unit(text_to_cstring(PG_GETARG_TEXT_PP(1)));
  const MaybeDatum zone = text_argument(fcinfo, 2).empty() ? MaybeDatum{} : PG_GETARG_DATUM(2);
  if (unit == nullptr || (zone && pg_tzset(TextDatumGetCString(*zone)) == nullptr)) return {};

  const int64_t given =
      type == DATEOID ? SATURATED(date2timestamp, PG_GETARG_DATEADT(0)) : PG_GETARG_INT64(0);
  const int64_t value = std::clamp<int64_t>(given, kEarliest, kLatest);
  // The value as a local time. Against an instant, a local result is read in the session's zone.
  const Span offsets = type == TIMESTAMPTZOID
                           ? offsets_near(PG_GETARG_BOOL(3) ? MaybeDatum{} : zone, value)
                           : Span{0, 0};
  const Span local{value + offsets.low, value + offsets.high};

  const int strategy = PG_GETARG_INT32(4);
  Passing passing;
  passing.surely = passing.possibly;
  if (strategy >= BTEqualStrategyNumber) {
    const bool or_at = strategy != BTGreaterStrategyNumber;
    passing.possibly.low = reaching(zone, next_start(*unit, local.low, or_at)).low;
    passing.surely.low = reaching(zone, next_start(*unit, local.high, or_at)).high;
  }
  if (strategy <= BTEqualStrategyNumber) {
    const bool or_at = strategy == BTLessStrategyNumber;
    passing.possibly.high =
        given > kLatest ? DT_NOEND : reaching(zone, next_start(*unit, local.high, or_at)).high - 1;
    passing.surely.high = reaching(zone, next_start(*unit, local.low, or_at)).low - 1;
  }
  if (value != given) passing.surely = Passing{}.surely;
  return passing;
}

// Kept with the call site, which may run for every row.
struct Remembered {
  Oid type;
  bool has_constant_settings;
  const pg_tz* session_zone;  // null until the first call
  Datum value;
  Passing passing;
};

Remembered* new_memory(FmgrInfo* function) {
  bool constant = true;
  for (int i = 1; i <= 4; ++i) {
    constant &= get_fn_expr_arg_stable(function, i) &&
                IsA(list_nth(castNode(FuncExpr, function->fn_expr)->args, i), Const);
  }
  void* memory = MemoryContextAlloc(function->fn_mcxt, sizeof(Remembered));
  return new (memory)
      Remembered{getBaseType(get_fn_expr_argtype(function, 0)), constant, nullptr, 0, {}};
}

const Passing& passing_of(FunctionCallInfo fcinfo) {
  void*& extra = fcinfo->flinfo->fn_extra;
  if (unlikely(extra == nullptr)) extra = new_memory(fcinfo->flinfo);
  auto& last = *static_cast<Remembered*>(extra);
  if (unlikely(last.value != PG_GETARG_DATUM(0) || last.session_zone != session_timezone ||
               !last.has_constant_settings)) {
    last.passing = find_passing(fcinfo, last.type);
    last.value = PG_GETARG_DATUM(0);
    last.session_zone = session_timezone;
  }
  return last.passing;
}

Datum instant_datum(FunctionCallInfo fcinfo, TimestampTz time) {
  const bool just_before = PG_GETARG_BOOL(1) && !TIMESTAMP_NOT_FINITE(time) && time > MIN_TIMESTAMP;
  PG_RETURN_TIMESTAMPTZ(just_before ? time - 1 : time);
}

}  // namespace

const char* known_unit(const char* spelling) {
  const Unit* unit = find_unit(spelling);
  return unit != nullptr ? unit->name : nullptr;
}

bool is_whole_days(const char* unit) { return find_unit(unit)->length.time == 0; }

SQL_FUNCTION(snowid_calendar_first) { PG_RETURN_TIMESTAMPTZ(passing_of(fcinfo).possibly.low); }
SQL_FUNCTION(snowid_calendar_last) { PG_RETURN_TIMESTAMPTZ(passing_of(fcinfo).possibly.high); }

SQL_FUNCTION(snowid_calendar_holds) {
  const Span surely = passing_of(fcinfo).surely;
  PG_RETURN_BOOL(PG_GETARG_TIMESTAMPTZ(5) >= surely.low && PG_GETARG_TIMESTAMPTZ(5) <= surely.high);
}

SQL_FUNCTION(snowid_timestamptz_instant) { return instant_datum(fcinfo, PG_GETARG_TIMESTAMPTZ(0)); }

// A comparison never fails on a value beyond timestamptz, so these two give an infinity for one.
SQL_FUNCTION(snowid_timestamp_instant) {
  return instant_datum(fcinfo, SATURATED(timestamp2timestamptz, PG_GETARG_TIMESTAMP(0)));
}

SQL_FUNCTION(snowid_date_instant) {
  return instant_datum(fcinfo, SATURATED(date2timestamptz, PG_GETARG_DATEADT(0)));
}

}  // namespace snowid
