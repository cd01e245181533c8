// Carries a prepared transaction's hold through a restart or a failover, in locks. PostgreSQL
// writes a transaction's locks to the WAL when it is prepared, and takes them again in recovery.
#pragma once

#include "pg/polling/ledger_store.h"

namespace snowid {

// Before the transaction is prepared.
void lock_ticket(size_t guard, uint64_t first_ticket);

// Fills a new ledger's prepared holds.
void recover_prepared_holds(std::span<ServerLedger::Hold> holds);

}  // namespace snowid
