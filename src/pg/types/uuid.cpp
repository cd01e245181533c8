// UUIDs of versions 7 and 6.
#include "pg/types/wide_id.h"

namespace snowid {

SQL_FUNCTION(snowid_uuidv7_generate) {
  return copy_to_datum(generate_ordered<UuidV7>(RandomFormat::uuidv7));
}
SQL_FUNCTION(snowid_uuidv7_generate_at) { return generate_at<UuidV7>(PG_GETARG_TIMESTAMPTZ(0)); }

SQL_FUNCTION(snowid_uuidv7_timestamp) {
  return timestamp_of<UuidV7>(fcinfo, argument<Bytes16>(fcinfo, 0));
}

SQL_FUNCTION(snowid_uuidv7_min) { return bound_datum<UuidV7>(fcinfo, Edge::lowest); }
SQL_FUNCTION(snowid_uuidv7_max) { return bound_datum<UuidV7>(fcinfo, Edge::highest); }

SQL_FUNCTION(snowid_uuidv6_generate) {
  return copy_to_datum(generate_ordered<UuidV6>(RandomFormat::uuidv6));
}

SQL_FUNCTION(snowid_uuid_timestamp) {
  const std::optional<int64_t> time_us = uuid_time_us(argument<Bytes16>(fcinfo, 0));
  if (!time_us) PG_RETURN_NULL();
  PG_RETURN_TIMESTAMPTZ(to_timestamp(0) + *time_us);
}

}  // namespace snowid
