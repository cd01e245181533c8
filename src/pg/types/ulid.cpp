// The type ulid. Its comparisons, hashes and sort are those of uuid, which has the same 16 bytes.
#include "core/text/base32.h"
#include "pg/types/wide_id.h"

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

SQL_FUNCTION(snowid_ulid_recv) { return from_binary<Ulid>(message_argument(fcinfo)); }
SQL_FUNCTION(snowid_ulid_from_bytea) { return from_binary<Ulid>(text_argument(fcinfo, 0)); }

SQL_FUNCTION(snowid_ulid_smaller) {
  return PG_GETARG_DATUM(compare_arguments<Ulid::Id>(fcinfo) < 0 ? 0 : 1);
}
SQL_FUNCTION(snowid_ulid_larger) {
  return PG_GETARG_DATUM(compare_arguments<Ulid::Id>(fcinfo) > 0 ? 0 : 1);
}

SQL_FUNCTION(snowid_ulid_brin_distance) { return brin_distance(fcinfo); }

SQL_FUNCTION(snowid_ulid_generate) {
  return copy_to_datum(generate_ordered<Ulid>(RandomFormat::ulid));
}
SQL_FUNCTION(snowid_ulid_generate_at) { return generate_at<Ulid>(PG_GETARG_TIMESTAMPTZ(0)); }

SQL_FUNCTION(snowid_ulid_timestamp) {
  return timestamp_of<Ulid>(fcinfo, argument<Ulid::Id>(fcinfo, 0));
}

SQL_FUNCTION(snowid_ulid_text_timestamp) {
  return timestamp_of<Ulid>(fcinfo,
                            parse_pasted("type ulid", text_argument(fcinfo, 0), parse_ulid));
}

SQL_FUNCTION(snowid_ulid_min) { return bound_datum<Ulid>(fcinfo, Edge::lowest); }
SQL_FUNCTION(snowid_ulid_max) { return bound_datum<Ulid>(fcinfo, Edge::highest); }

}  // namespace snowid
