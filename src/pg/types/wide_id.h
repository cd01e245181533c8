// The entry points' common work, for any format in core/formats.h.
#pragma once

#include "pg/generator/settings.h"
#include "pg/generator/shared.h"
#include "pg/support/entropy.h"
#include "pg/support/errors.h"

namespace snowid {

template <class Format>
[[gnu::always_inline]] inline typename Format::Id generate_ordered(RandomFormat format) {
  RandomGuard& guard = shared().random_guards[static_cast<size_t>(format)];
  const RandomStep step = claim_random_ticket(
      guard, settings.max_drift_ms, [] { return clock_ms(); },
      [] { return random_value<uint64_t>(); });
  if (unlikely(step.followed_back_ms != 0)) {
    ereport(LOG,
            errmsg("the clock stepped back by " INT64_FORMAT " ms, so new ULIDs and UUIDs sort "
                   "before earlier ones",
                   step.followed_back_ms));
  }
  return Format::from_ticket(step.ticket, random_value<uint64_t>());
}

template <class Format>
Datum generate_at(TimestampTz time) {
  if (!Format::kRange.holds(to_unix_ms(time))) refuse_time(Format::kName, time, Format::kRange);
  return copy_to_datum(Format::stamp(to_unix_ms(time), random_value<typename Format::Id>()));
}

template <class Format>
Datum timestamp_of(FunctionCallInfo fcinfo, const typename Format::Id& id) {
  const std::optional<int64_t> time_ms = Format::time_ms(id);
  if (!time_ms) PG_RETURN_NULL();
  return time_datum(*time_ms);
}

template <class Format>
Datum bound_datum(FunctionCallInfo fcinfo, Edge edge) {
  return copy_to_datum(bound_of<Format>({time_argument(fcinfo, 0), edge}));
}

template <class Format>
Datum from_binary(std::string_view bytes) {
  return copy_to_datum(binary_value<typename Format::Id>(Format::kName, bytes));
}

template <class Id>
int compare_arguments(FunctionCallInfo fcinfo) {
  return memcmp(PG_GETARG_POINTER(0), PG_GETARG_POINTER(1), sizeof(Id));
}

// The time and the first bits after it, which nearly always decide the order.
inline uint64_t leading_word(Datum id) { return load_word(value_of<Bytes<8>>(id).data()); }

// BRIN gives the lower value first.
inline Datum brin_distance(FunctionCallInfo fcinfo) {
  const uint64_t distance = leading_word(PG_GETARG_DATUM(1)) - leading_word(PG_GETARG_DATUM(0));
  PG_RETURN_FLOAT8(static_cast<double>(distance));
}

}  // namespace snowid
