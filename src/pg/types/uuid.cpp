// UUIDs of versions 7 and 6.
#include "pg/generator/random_issue.h"
#include "pg/support/errors.h"

namespace snowid {

SQL_FUNCTION(snowid_uuidv7_generate) {
  return issue_random_id<UuidV7>(fcinfo, RandomFormat::uuidv7);
}

SQL_FUNCTION(snowid_uuidv7_generate_at) {
  const int64_t time_ms = unix_ms_within(UuidV7::kName, PG_GETARG_TIMESTAMPTZ(0), UuidV7::kRange);
  return copy_to_datum(UuidV7::stamp(time_ms, random_value<UuidV7::Id>()));
}

SQL_FUNCTION(snowid_uuidv7_timestamp) {
  return return_time(fcinfo, UuidV7::time_ms(argument<UuidV7::Id>(fcinfo, 0)));
}

SQL_FUNCTION(snowid_uuidv7_min) {
  return copy_to_datum(UuidV7::bound_of({time_argument(fcinfo, 0), Edge::lowest}));
}
SQL_FUNCTION(snowid_uuidv7_max) {
  return copy_to_datum(UuidV7::bound_of({time_argument(fcinfo, 0), Edge::highest}));
}

SQL_FUNCTION(snowid_uuidv6_generate) {
  return issue_random_id<UuidV6>(fcinfo, RandomFormat::uuidv6);
}

SQL_FUNCTION(snowid_uuid_timestamp) {
  const std::optional<int64_t> time_us = uuid_time_us(argument<Bytes16>(fcinfo, 0));
  if (!time_us) PG_RETURN_NULL();
  PG_RETURN_TIMESTAMPTZ(to_timestamp(0) + *time_us);
}

}  // namespace snowid
