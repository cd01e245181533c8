// The type ulid. Its comparisons, hashes and sort are those of uuid, which has the same 16 bytes.
#include "core/text/base32.h"
#include "pg/generator/random_issue.h"
#include "pg/support/errors.h"

namespace snowid {

SQL_FUNCTION(snowid_ulid_in) {
  return copy_to_datum(
      parse_pasted("type ulid", PG_GETARG_CSTRING(0), parse_ulid, fcinfo->context));
}

SQL_FUNCTION(snowid_ulid_out) {
  auto* out = static_cast<char*>(palloc(kBase32Length + 1));
  print_base32(kUlidBase32, argument<Ulid::Id>(fcinfo, 0), out);
  out[kBase32Length] = '\0';
  PG_RETURN_CSTRING(out);
}

SQL_FUNCTION(snowid_ulid_recv) {
  return copy_to_datum(binary_value<Ulid::Id>(Ulid::kName, message_argument(fcinfo)));
}
SQL_FUNCTION(snowid_ulid_from_bytea) {
  return copy_to_datum(binary_value<Ulid::Id>(Ulid::kName, text_argument(fcinfo, 0)));
}

SQL_FUNCTION(snowid_ulid_from_text) {
  return copy_to_datum(parse_pasted("type ulid", text_argument(fcinfo, 0), parse_ulid));
}
SQL_FUNCTION(snowid_ulid_to_uuid) { return PG_GETARG_DATUM(0); }

SQL_FUNCTION(snowid_ulid_smaller) { return PG_GETARG_DATUM(DatumGetBool(uuid_lt(fcinfo)) ? 0 : 1); }
SQL_FUNCTION(snowid_ulid_larger) { return PG_GETARG_DATUM(DatumGetBool(uuid_gt(fcinfo)) ? 0 : 1); }

SQL_FUNCTION(snowid_ulid_generate) { return issue_random_id<Ulid>(fcinfo, RandomFormat::ulid); }

SQL_FUNCTION(snowid_ulid_generate_at) {
  const int64_t time_ms = unix_ms_within(Ulid::kName, PG_GETARG_TIMESTAMPTZ(0), Ulid::kRange);
  return copy_to_datum(Ulid::stamp(time_ms, random_value<Ulid::Id>()));
}

SQL_FUNCTION(snowid_ulid_timestamp) {
  return return_time(fcinfo, Ulid::time_ms(argument<Ulid::Id>(fcinfo, 0)));
}

SQL_FUNCTION(snowid_ulid_text_timestamp) {
  const Ulid::Id id = parse_pasted("type ulid", text_argument(fcinfo, 0), parse_ulid);
  return return_time(fcinfo, Ulid::time_ms(id));
}

SQL_FUNCTION(snowid_ulid_min) {
  return copy_to_datum(Ulid::bound_of({time_argument(fcinfo, 0), Edge::lowest}));
}
SQL_FUNCTION(snowid_ulid_max) {
  return copy_to_datum(Ulid::bound_of({time_argument(fcinfo, 0), Edge::highest}));
}

}  // namespace snowid
