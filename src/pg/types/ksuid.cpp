// The type ksuid.
#include "pg/support/entropy.h"
#include "pg/support/errors.h"

namespace snowid {
namespace {

using Id = Ksuid::Id;

int compare(FunctionCallInfo fcinfo) {
  return memcmp(PG_GETARG_POINTER(0), PG_GETARG_POINTER(1), sizeof(Id));
}

int compare_in_sort(Datum left, Datum right, SortSupport /*unused*/) {
  return memcmp(DatumGetPointer(left), DatumGetPointer(right), sizeof(Id));
}

Datum generate_at(TimestampTz time) {
  const int64_t time_ms = unix_ms_within(Ksuid::kName, time, Ksuid::kRange);
  return copy_to_datum(Ksuid::stamp(time_ms, random_value<Id>()));
}

}  // namespace

SQL_FUNCTION(snowid_ksuid_in) {
  return copy_to_datum(
      parse_pasted("type ksuid", PG_GETARG_CSTRING(0), parse_ksuid, fcinfo->context));
}

SQL_FUNCTION(snowid_ksuid_out) {
  const IdText id = print_ksuid(argument<Id>(fcinfo, 0));
  PG_RETURN_CSTRING(pnstrdup(id.characters.data(), id.length));
}

SQL_FUNCTION(snowid_ksuid_recv) {
  return copy_to_datum(binary_value<Id>(Ksuid::kName, message_argument(fcinfo)));
}
SQL_FUNCTION(snowid_ksuid_from_bytea) {
  return copy_to_datum(binary_value<Id>(Ksuid::kName, text_argument(fcinfo, 0)));
}
SQL_FUNCTION(snowid_ksuid_send) {
  return text_datum({reinterpret_cast<const char*>(PG_GETARG_DATUM(0)), sizeof(Id)});
}

SQL_FUNCTION(snowid_ksuid_cmp) { PG_RETURN_INT32(compare(fcinfo)); }
SQL_FUNCTION(snowid_ksuid_lt) { PG_RETURN_BOOL(compare(fcinfo) < 0); }
SQL_FUNCTION(snowid_ksuid_le) { PG_RETURN_BOOL(compare(fcinfo) <= 0); }
SQL_FUNCTION(snowid_ksuid_eq) { PG_RETURN_BOOL(compare(fcinfo) == 0); }
SQL_FUNCTION(snowid_ksuid_ne) { PG_RETURN_BOOL(compare(fcinfo) != 0); }
SQL_FUNCTION(snowid_ksuid_ge) { PG_RETURN_BOOL(compare(fcinfo) >= 0); }
SQL_FUNCTION(snowid_ksuid_gt) { PG_RETURN_BOOL(compare(fcinfo) > 0); }
SQL_FUNCTION(snowid_ksuid_smaller) { return PG_GETARG_DATUM(compare(fcinfo) < 0 ? 0 : 1); }
SQL_FUNCTION(snowid_ksuid_larger) { return PG_GETARG_DATUM(compare(fcinfo) > 0 ? 0 : 1); }

SQL_FUNCTION(snowid_ksuid_sortsupport) {
  auto* sort = reinterpret_cast<SortSupport>(PG_GETARG_POINTER(0));
  sort->comparator = compare_in_sort;
  if (sort->abbreviate) {
    sort->comparator = compare_unsigned_datums;
    sort->abbrev_converter = [](Datum id, SortSupport) -> Datum { return leading_word(id); };
    sort->abbrev_abort = [](int, SortSupport) { return false; };  // one load is always worth it
    sort->abbrev_full_comparator = compare_in_sort;
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(snowid_ksuid_hash) { return hash_any(argument<Id>(fcinfo, 0).data(), sizeof(Id)); }

SQL_FUNCTION(snowid_ksuid_hash_extended) {
  return hash_any_extended(argument<Id>(fcinfo, 0).data(), sizeof(Id), PG_GETARG_INT64(1));
}

SQL_FUNCTION(snowid_ksuid_generate) { return generate_at(GetCurrentTimestamp()); }
SQL_FUNCTION(snowid_ksuid_generate_at) { return generate_at(PG_GETARG_TIMESTAMPTZ(0)); }
SQL_FUNCTION(snowid_ksuid_timestamp) {
  return return_time(fcinfo, Ksuid::time_ms(argument<Id>(fcinfo, 0)));
}

SQL_FUNCTION(snowid_ksuid_min) {
  return copy_to_datum(Ksuid::bound_of({time_argument(fcinfo, 0), Edge::lowest}));
}
SQL_FUNCTION(snowid_ksuid_max) {
  return copy_to_datum(Ksuid::bound_of({time_argument(fcinfo, 0), Edge::highest}));
}

}  // namespace snowid
