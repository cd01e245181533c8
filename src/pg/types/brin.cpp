// BRIN support for ulid and ksuid.
#include "pg/support/datums.h"

namespace snowid {
namespace {

// BRIN gives the lower value first.
Datum distance(FunctionCallInfo fcinfo) {
  const uint64_t gap = leading_word(PG_GETARG_DATUM(1)) - leading_word(PG_GETARG_DATUM(0));
  PG_RETURN_FLOAT8(static_cast<double>(gap));
}

}  // namespace

SQL_FUNCTION(snowid_ulid_brin_distance) { return distance(fcinfo); }
SQL_FUNCTION(snowid_ksuid_brin_distance) { return distance(fcinfo); }

}  // namespace snowid
