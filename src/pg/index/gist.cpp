// GiST support for ulid, ksuid and snowflake. An index entry is a bytea that holds the lowest and
// then the highest ID below it, each as bytes that sort as the IDs do.
#include <algorithm>
#include <cmath>

#include "pg/support/datums.h"

namespace snowid {
namespace {

// The strategies of the operators in aliases.sql.
constexpr StrategyNumber kEqualAlias = 1;
constexpr StrategyNumber kNotEqualAlias = 2;

// string_view compares its characters as unsigned.
struct Span {
  std::string_view low;
  std::string_view high;

  Span with(const Span& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

Span span_of(Datum entry) {
  const bytea* ends = DatumGetByteaPP(entry);
  const size_t size = VARSIZE_ANY_EXHDR(ends) / 2;
  return {{VARDATA_ANY(ends), size}, {VARDATA_ANY(ends) + size, size}};
}

Datum entry_of(const Span& span) {
  const size_t size = span.low.size();
  auto* ends = static_cast<bytea*>(palloc(VARHDRSZ + 2 * size));
  SET_VARSIZE(ends, VARHDRSZ + 2 * size);
  memcpy(VARDATA(ends), span.low.data(), size);
  memcpy(VARDATA(ends) + size, span.high.data(), size);
  return PointerGetDatum(ends);
}

// A snowflake is passed by value and has a sign, so its bytes are made in `buffer`.
std::string_view bytes_of(Datum id, size_t size, Bytes<8>& buffer) {
  if (size != sizeof buffer) return {reinterpret_cast<const char*>(id), size};
  store_word(buffer.data(), DatumGetUInt64(id) ^ uint64_t{1} << 63);
  return {reinterpret_cast<const char*>(buffer.data()), size};
}

double distance(std::string_view from, std::string_view to) {
  double sum = 0;
  for (size_t i = 0; i < from.size(); ++i) {
    sum = sum * 256 + (static_cast<uint8_t>(to[i]) - static_cast<uint8_t>(from[i]));
  }
  return sum;
}

template <class Value>
Value* pointer_argument(FunctionCallInfo fcinfo, int index) {
  return reinterpret_cast<Value*>(PG_GETARG_POINTER(index));
}

Datum compress(FunctionCallInfo fcinfo, size_t size) {
  GISTENTRY entry = argument<GISTENTRY>(fcinfo, 0);
  if (!entry.leafkey) return PG_GETARG_DATUM(0);
  Bytes<8> buffer;
  const std::string_view id = bytes_of(entry.key, size, buffer);
  entry.key = entry_of({id, id});
  entry.leafkey = false;
  return copy_to_datum(entry);
}

// The entry that covers those at these places.
Datum cover(const GISTENTRY* entries, const OffsetNumber* places, int count) {
  Span all = span_of(entries[places[0]].key);
  for (int i = 1; i < count; ++i) all = all.with(span_of(entries[places[i]].key));
  return entry_of(all);
}

}  // namespace

SQL_FUNCTION(snowid_snowflake_gist_compress) { return compress(fcinfo, sizeof(int64_t)); }
SQL_FUNCTION(snowid_ulid_gist_compress) { return compress(fcinfo, sizeof(Ulid::Id)); }
SQL_FUNCTION(snowid_ksuid_gist_compress) { return compress(fcinfo, sizeof(Ksuid::Id)); }

// Whether any ID of the span passes. That is exact for a row's own entry, so none is rechecked.
SQL_FUNCTION(snowid_gist_consistent) {
  const auto [low, high] = span_of(argument<GISTENTRY>(fcinfo, 0).key);
  Bytes<8> buffer;
  const std::string_view id = bytes_of(PG_GETARG_DATUM(1), low.size(), buffer);
  *pointer_argument<bool>(fcinfo, 4) = false;
  switch (PG_GETARG_UINT16(2)) {
    case RTEqualStrategyNumber:
    case kEqualAlias:
      PG_RETURN_BOOL(low <= id && id <= high);
    case RTNotEqualStrategyNumber:
    case kNotEqualAlias:
      PG_RETURN_BOOL(low != id || high != id);
    case RTLessStrategyNumber:
      PG_RETURN_BOOL(low < id);
    case RTLessEqualStrategyNumber:
      PG_RETURN_BOOL(low <= id);
    case RTGreaterStrategyNumber:
      PG_RETURN_BOOL(high > id);
    case RTGreaterEqualStrategyNumber:
      PG_RETURN_BOOL(high >= id);
    default:
      elog(ERROR, "unrecognized strategy number: %d", PG_GETARG_UINT16(2));
  }
}

SQL_FUNCTION(snowid_gist_union) {
  const auto* entries = pointer_argument<GistEntryVector>(fcinfo, 0);
  Span all = span_of(entries->vector[0].key);
  for (int i = 1; i < entries->n; ++i) all = all.with(span_of(entries->vector[i].key));
  return entry_of(all);
}

// How much the span would grow, as a logarithm, since a float cannot hold 2^160.
SQL_FUNCTION(snowid_gist_penalty) {
  const Span old = span_of(argument<GISTENTRY>(fcinfo, 0).key);
  const Span grown = old.with(span_of(argument<GISTENTRY>(fcinfo, 1).key));
  *pointer_argument<float>(fcinfo, 2) =
      static_cast<float>(log(1 + distance(grown.low, old.low) + distance(old.high, grown.high)));
  return PG_GETARG_DATUM(2);
}

SQL_FUNCTION(snowid_gist_picksplit) {
  const auto* page = pointer_argument<GistEntryVector>(fcinfo, 0);
  const GISTENTRY* entries = page->vector;
  const int count = page->n - FirstOffsetNumber;
  // GiST may add one entry to either side.
  const auto new_side = [&] {
    return static_cast<OffsetNumber*>(palloc((count + 1) * sizeof(OffsetNumber)));
  };
  auto* split = pointer_argument<GIST_SPLITVEC>(fcinfo, 1);
  OffsetNumber* places = split->spl_left = new_side();
  for (int i = 0; i < count; ++i) places[i] = FirstOffsetNumber + i;
  std::sort(places, places + count, [&](OffsetNumber one, OffsetNumber other) {
    return span_of(entries[one].key).low < span_of(entries[other].key).low;
  });

  split->spl_nleft = count / 2;
  split->spl_nright = count - split->spl_nleft;
  split->spl_right = new_side();
  std::copy_n(places + split->spl_nleft, split->spl_nright, split->spl_right);
  split->spl_ldatum = cover(entries, split->spl_left, split->spl_nleft);
  split->spl_rdatum = cover(entries, split->spl_right, split->spl_nright);
  PG_RETURN_POINTER(split);
}

SQL_FUNCTION(snowid_gist_same) {
  *pointer_argument<bool>(fcinfo, 2) = text_argument(fcinfo, 0) == text_argument(fcinfo, 1);
  return PG_GETARG_DATUM(2);
}

}  // namespace snowid
