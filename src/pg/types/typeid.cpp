// TypeIDs. Their specification forbids spaces, so nothing is trimmed here.
#include "pg/generator/random_issue.h"
#include "pg/support/errors.h"

namespace snowid {
namespace {

std::string_view prefix_argument(FunctionCallInfo fcinfo, int index) {
  const std::string_view input = text_argument(fcinfo, index);
  return value_or_error("a TypeID prefix", input, parse_typeid_prefix(input));
}

TypeId typeid_argument(FunctionCallInfo fcinfo) {
  const std::string_view input = text_argument(fcinfo, 0);
  return value_or_error("a TypeID", input, parse_typeid(input));
}

}  // namespace

SQL_FUNCTION(snowid_typeid_generate) {
  const std::string_view prefix = prefix_argument(fcinfo, 0);
  const auto& uuid = value_of<Bytes16>(issue_random_id<UuidV7>(fcinfo, RandomFormat::uuidv7));
  return text_datum(print_typeid({prefix, uuid}).view());
}

SQL_FUNCTION(snowid_typeid_format) {
  return text_datum(
      print_typeid({prefix_argument(fcinfo, 0), argument<Bytes16>(fcinfo, 1)}).view());
}

SQL_FUNCTION(snowid_typeid_prefix) { return text_datum(typeid_argument(fcinfo).prefix); }

SQL_FUNCTION(snowid_typeid_uuid) {
  const TypeId id = typeid_argument(fcinfo);
  const std::string_view expected = PG_NARGS() > 1 ? prefix_argument(fcinfo, 1) : id.prefix;
  if (id.prefix != expected) {
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
        errmsg("TypeID has the prefix \"%s\", not \"%s\"", excerpt(id.prefix), excerpt(expected)));
  }
  return copy_to_datum(id.uuid);
}

SQL_FUNCTION(snowid_typeid_key) {
  const auto id = parse_typeid(text_argument(fcinfo, 0));
  if (!id || id.value.prefix != text_argument(fcinfo, 1)) PG_RETURN_NULL();
  return copy_to_datum(id.value.uuid);
}

}  // namespace snowid
