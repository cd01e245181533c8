// Flake IDs, stored as uuid.
#include "pg/generator/issue.h"
#include "pg/support/errors.h"

namespace snowid {

SQL_FUNCTION(snowid_flake_generate) {
  constexpr TicketShape kShape{Tick::ms1, Flake::kSequenceBits, Flake::kRange};
  return copy_to_datum(Flake::pack(issue_parts(fcinfo, kShape, Flake::kWorkerBits)));
}

SQL_FUNCTION(snowid_flake_decode) {
  return parts_datum(fcinfo, Flake::unpack(argument<Bytes16>(fcinfo, 0)));
}

SQL_FUNCTION(snowid_flake_to_text) {
  return text_datum(print_flake(argument<Bytes16>(fcinfo, 0)).view());
}

SQL_FUNCTION(snowid_flake_from_text) {
  return copy_to_datum(parse_pasted("a Flake", text_argument(fcinfo, 0), parse_flake));
}

}  // namespace snowid
