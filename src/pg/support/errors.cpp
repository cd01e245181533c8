#include "pg/support/errors.h"

namespace snowid {
namespace {

constexpr size_t kLongestExcerpt = 100;

int characters_in(std::string_view piece) {
  return pg_mbstrlen_with_len(piece.data(), static_cast<int>(piece.size()));
}

const char* character_detail(std::string_view input, const char* character) {
  const std::string_view before = slice(input, 0, character - input.data());
  const std::string_view rest = slice(input, before.size(), input.size() - before.size());
  const int length = pg_encoding_mblen(GetDatabaseEncoding(), character);
  return psprintf("Character %d, \"%.*s\", is not allowed.", characters_in(before) + 1,
                  std::min(length, static_cast<int>(rest.size())), character);
}

const char* length_detail(std::string_view input, const Fault& fault) {
  // The parsers count bytes, so one wide character looks like a wrong length.
  for (const char& byte : slice(fault.part, 0, std::min(fault.part.size(), kLongestExcerpt))) {
    if (IS_HIGHBIT_SET(byte)) return character_detail(input, &byte);
  }
  const char* subject = fault.part.size() == input.size()
                            ? "The length"
                            : psprintf("The length of \"%s\"", excerpt(fault.part));
  if (fault.wanted_length == 0) return psprintf("%s is %zu.", subject, fault.part.size());
  return psprintf("%s is %zu, not %zu.", subject, fault.part.size(), fault.wanted_length);
}

}  // namespace

const char* fault_detail(std::string_view input, const Fault& fault) {
  switch (fault.kind) {
    case Fault::length:
      return psprintf("%s %s", length_detail(input, fault), fault.rule);
    case Fault::character:
      return psprintf("%s %s", character_detail(input, fault.part.data()), fault.rule);
    case Fault::word:
      return psprintf("\"%s\" is wrong. %s", excerpt(fault.part), fault.rule);
    case Fault::missing:
      return psprintf("\"%s\" is missing. %s", excerpt(fault.part), fault.rule);
    default:
      return fault.rule;
  }
}

void report_fault(const char* what, std::string_view input, const Fault& fault, Node* context) {
  const bool overflow = fault.kind == Fault::overflow;
  errsave(
      context,
      errcode(overflow ? ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE : ERRCODE_INVALID_TEXT_REPRESENTATION),
      overflow ? errmsg("value \"%s\" is out of range for %s", excerpt(input), what)
               : errmsg("invalid input syntax for %s: \"%s\"", what, excerpt(input)),
      errdetail("%s", fault_detail(input, fault)));
}

const char* excerpt(std::string_view input) {
  if (input.size() <= kLongestExcerpt) return pnstrdup(input.data(), input.size());
  const int length = pg_mbcliplen(input.data(), static_cast<int>(input.size()), kLongestExcerpt);
  return psprintf("%.*s...", length, input.data());
}

const char* time_text(int64_t unix_ms) {
  return pstrdup(timestamptz_to_str(to_timestamp(std::min(unix_ms, kLastUnixMs))));
}

const char* layout_text(const Layout& layout) {
  return psprintf("layout \"%s\"", print_layout(layout).data());
}

void refuse_time(const char* what, TimestampTz time, TimeRange range) {
  ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
          errmsg("time \"%s\" is out of range for %s", timestamptz_to_str(time), what),
          errdetail("It holds times from %s to %s.", time_text(range.first_ms),
                    time_text(range.last_ms)));
}

void require_database_owner(FunctionCallInfo fcinfo) {
  if (owns_current_database()) return;
  ereport(
      ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
      errmsg("must be owner of the database to call %s()", get_func_name(fcinfo->flinfo->fn_oid)));
}

void require_id_in_layout(const Layout& layout, int64_t id) {
  if (layout.holds(id)) return;
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("ID " INT64_FORMAT " is out of range for %s", id, layout_text(layout)),
          errdetail("It holds IDs from 0 to " INT64_FORMAT ".", layout.highest_id()));
}

}  // namespace snowid
