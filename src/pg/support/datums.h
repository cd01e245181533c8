// Between the core's values and the server's.
#pragma once

#include "core/format/flake.h"
#include "core/format/uuid.h"
#include "core/text/id_text.h"
#include "core/text/layout_text.h"
#include "pg/support/postgres_api.h"

namespace snowid {

constexpr int64_t kPostgresEpochMs = 946'684'800'000;
static_assert(kLastUnixMs == END_TIMESTAMP / 1000 + kPostgresEpochMs - 1);

// Rounds down. The infinities land outside every format's range.
constexpr int64_t to_unix_ms(TimestampTz time) {
  return time / 1000 - (time % 1000 < 0 ? 1 : 0) + kPostgresEpochMs;
}
constexpr TimestampTz to_timestamp(int64_t unix_ms) { return (unix_ms - kPostgresEpochMs) * 1000; }

inline int64_t clock_ms() {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + static_cast<uint32_t>(now.tv_nsec) / 1'000'000;
}

inline int64_t time_argument(FunctionCallInfo fcinfo, int index) {
  return to_unix_ms(PG_GETARG_TIMESTAMPTZ(index));
}

inline std::string_view text_argument(FunctionCallInfo fcinfo, int index) {
  const text* value = PG_GETARG_TEXT_PP(index);
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// All that is left of the message that a receive function is given.
inline std::string_view message_argument(FunctionCallInfo fcinfo) {
  auto* message = reinterpret_cast<StringInfo>(PG_GETARG_POINTER(0));
  const int length = message->len - message->cursor;
  return {pq_getmsgbytes(message, length), static_cast<size_t>(length)};
}

// For the types of fixed length that are passed by reference.
template <class Value>
const Value& value_of(Datum datum) {
  return *reinterpret_cast<const Value*>(DatumGetPointer(datum));
}
template <class Value>
const Value& argument(FunctionCallInfo fcinfo, int index) {
  return value_of<Value>(PG_GETARG_DATUM(index));
}
template <class Value>
Datum copy_to_datum(const Value& value) {
  return PointerGetDatum(new (palloc(sizeof value)) Value(value));
}

// The time of a wide ID and the first bits after it, which nearly always decide the order.
inline uint64_t leading_word(Datum id) { return load_word(value_of<Bytes<8>>(id).data()); }

// One C function serves the SQL functions with and without a layout.
inline const Layout& layout_argument(FunctionCallInfo fcinfo, int index) {
  return PG_NARGS() > index ? argument<Layout>(fcinfo, index) : kDefaultLayout;
}

inline Datum text_datum(std::string_view value) {
  return PointerGetDatum(cstring_to_text_with_len(value.data(), static_cast<int>(value.size())));
}

inline Datum time_datum(int64_t unix_ms) { return TimestampTzGetDatum(to_timestamp(unix_ms)); }
inline Datum interval_datum(int64_t ms) {
  return copy_to_datum(Interval{std::min(ms, INT64_MAX / 1000) * 1000, 0, 0});
}

using MaybeDatum = std::optional<Datum>;

inline Datum return_maybe(FunctionCallInfo fcinfo, MaybeDatum value) {
  fcinfo->isnull = !value;
  return value.value_or(0);
}

inline Datum return_time(FunctionCallInfo fcinfo, std::optional<int64_t> unix_ms) {
  return return_maybe(fcinfo, unix_ms ? time_datum(*unix_ms) : MaybeDatum{});
}

// A row of the calling function's result type.
Datum row_datum(FunctionCallInfo fcinfo, std::initializer_list<MaybeDatum> columns);

// (created_at, worker_id, sequence), or NULL.
Datum parts_datum(FunctionCallInfo fcinfo, const std::optional<Parts>& parts);

// DirectFunctionCall, for a function that may return NULL.
MaybeDatum call_nullable(PGFunction function, Datum first, MaybeDatum second = {});

}  // namespace snowid
