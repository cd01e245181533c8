// The first and last instants that pass a time filter on date_bin or on a range. These functions
// run with the query, and none can fail: where the filter itself might, they leave all rows to it.
#include "pg/support/datums.h"

namespace snowid {
namespace {

constexpr int64_t kYearUs = 366 * USECS_PER_DAY;

constexpr TimestampTz unbounded(Edge edge) { return edge == Edge::lowest ? DT_NOBEGIN : DT_NOEND; }

// The arguments are: value, stride, origin, strategy.
TimestampTz bin_edge(FunctionCallInfo fcinfo, Edge edge) {
  const TimestampTz value = PG_GETARG_TIMESTAMPTZ(0);
  const auto& length = argument<Interval>(fcinfo, 1);
  const TimestampTz origin = PG_GETARG_TIMESTAMPTZ(2);
  const auto is_within = [](int64_t number, int64_t most) {
    return number > -most && number < most;
  };
  if (length.month != 0 || !is_within(length.day, int64_t{100} * 366) ||
      !is_within(length.time, 100 * kYearUs) || !is_within(origin, 5000 * kYearUs))
    return unbounded(edge);
  const int64_t stride = length.day * USECS_PER_DAY + length.time;
  if (stride <= 0 || !is_within(value, 200'000 * kYearUs)) return unbounded(edge);

  // The first start of a bin that is after the value, or at it.
  const int strategy = PG_GETARG_INT32(3);
  const bool or_at =
      edge == Edge::lowest ? strategy != BTGreaterStrategyNumber : strategy == BTLessStrategyNumber;
  const int64_t into_bin = ((value - origin) % stride + stride) % stride;
  const TimestampTz start = into_bin == 0 && or_at ? value : value - into_bin + stride;
  return edge == Edge::lowest ? start : start - 1;
}

// The arguments are: low, high, includes_high. As in a range, NULL is no bound.
TimestampTz range_edge(FunctionCallInfo fcinfo, Edge edge) {
  const TimestampTz low = PG_ARGISNULL(0) ? DT_NOBEGIN : PG_GETARG_TIMESTAMPTZ(0);
  const TimestampTz high = PG_ARGISNULL(1) ? DT_NOEND : PG_GETARG_TIMESTAMPTZ(1);
  if (low > high) return unbounded(edge);
  if (edge == Edge::lowest) return low;
  const bool excludes_high = !PG_ARGISNULL(2) && !PG_GETARG_BOOL(2);
  return excludes_high && high > MIN_TIMESTAMP && high != DT_NOEND ? high - 1 : high;
}

}  // namespace

SQL_FUNCTION(snowid_bin_first) { PG_RETURN_TIMESTAMPTZ(bin_edge(fcinfo, Edge::lowest)); }
SQL_FUNCTION(snowid_bin_last) { PG_RETURN_TIMESTAMPTZ(bin_edge(fcinfo, Edge::highest)); }
SQL_FUNCTION(snowid_range_first) { PG_RETURN_TIMESTAMPTZ(range_edge(fcinfo, Edge::lowest)); }
SQL_FUNCTION(snowid_range_last) { PG_RETURN_TIMESTAMPTZ(range_edge(fcinfo, Edge::highest)); }

}  // namespace snowid
