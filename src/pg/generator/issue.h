// Issues the time, worker and sequence of a Snowflake or a Flake, and waits when it must.
#pragma once

#include "core/generator/ticket.h"
#include "pg/support/postgres_api.h"

namespace snowid {

void set_up_issuing();

Parts issue_parts(FunctionCallInfo fcinfo, const TicketShape& shape, int worker_bits);

// Like nextval(), whatever may move the horizon needs a transaction that can write.
void require_writable(FunctionCallInfo fcinfo);

}  // namespace snowid
