// The reader's side of the ledger. Each answer is for the statement's snapshot, and stays the same
// for as long as that lasts. Where there is none, these fail.
#pragma once

#include "pg/generator/ledger_store.h"
#include "pg/generator/shared.h"

namespace snowid {

int64_t settled_snowflake(FunctionCallInfo fcinfo, const Layout& layout);

// The last ticket that is settled.
uint64_t settled_random_ticket(FunctionCallInfo fcinfo, RandomFormat format);

}  // namespace snowid
