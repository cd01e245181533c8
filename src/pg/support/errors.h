// Turns the core's faults into errors.
#pragma once

#include "pg/support/datums.h"

namespace snowid {

// Returns only if `context` asks for a soft error.
void report_fault(const char* what, std::string_view input, const Fault& fault, Node* context);

const char* fault_detail(std::string_view input, const Fault& fault);

// An input function passes its context, and gets no value back after a soft error.
template <class Value>
Value value_or_error(const char* what, std::string_view input, const Parsed<Value>& parsed,
                     Node* context = nullptr) {
  if (!parsed) report_fault(what, input, parsed.fault, context);
  return parsed.value;
}

// Parses an ID as people paste it.
template <class Parser>
auto parse_pasted(const char* what, std::string_view input, Parser parse, Node* context = nullptr) {
  input = trim(input);
  return value_or_error(what, input, parse(input), context);
}

template <class Id>
Id binary_value(const char* what, std::string_view bytes) {
  if (bytes.size() != sizeof(Id)) {
    ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
            errmsg("invalid binary value for %s", what),
            errdetail("The length is %zu bytes, not %zu.", bytes.size(), sizeof(Id)));
  }
  Id id;
  memcpy(id.data(), bytes.data(), sizeof id);
  return id;
}

// The start of a text, short enough for a message.
const char* excerpt(std::string_view input);

const char* time_text(int64_t unix_ms);
const char* layout_text(const Layout& layout);

[[noreturn]] void refuse_time(const char* what, TimestampTz time, TimeRange range);

inline int64_t unix_ms_within(const char* what, TimestampTz time, TimeRange range) {
  if (!range.holds(to_unix_ms(time))) refuse_time(what, time, range);
  return to_unix_ms(time);
}

void require_database_owner(FunctionCallInfo fcinfo);
void require_id_in_layout(const Layout& layout, int64_t id);

}  // namespace snowid
