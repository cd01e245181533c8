// Keeps lastval() and currval() true for a column whose IDs no longer come from its sequence.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Fails unless a column's default gives the sequence to the calling function.
void report_through_sequence(FunctionCallInfo fcinfo, Oid sequence, int64_t id);

void reserve_lastval();

}  // namespace snowid
