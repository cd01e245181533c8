// Who holds the settled IDs back. Any role may see since when, as the settled ID shows that too.
#include "pg/polling/ledger_store.h"
#include "pg/polling/snapshots.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// The time of the earliest ID, if the hold is in use in this database.
std::optional<int64_t> held_since_ms(const ServerLedger::Hold& hold) {
  if (hold.database != MyDatabaseId) return std::nullopt;
  std::optional<int64_t> since_ms;
  for (size_t guard = 0; guard < kGuards; ++guard) {
    if (const uint64_t ticket = hold.first_ticket[guard])
      since_ms = std::min(since_ms.value_or(kLastUnixMs), ticket_time_ms(guard, ticket));
  }
  return since_ms;
}

List* holder_rows(FunctionCallInfo fcinfo) {
  List* rows = NIL;
  const auto add = [&](const ServerLedger::Hold& hold, MaybeDatum pid, MaybeDatum xid) {
    const std::optional<int64_t> since_ms = held_since_ms(hold);
    if (!since_ms) return;
    rows = lappend(rows, DatumGetPointer(row_datum(fcinfo, {pid, xid, time_datum(*since_ms)})));
  };
  const ServerLedger& ledger = attached_ledger().ledger;
  for (size_t backend = 0; backend < ledger.running.size(); ++backend) {
    add(ledger.running[backend], Int32GetDatum(ProcGlobal->allProcs[backend].pid), {});
  }
  for (const ServerLedger::Hold& hold : ledger.prepared) {
    const uint64_t xid = hold.xid;
    if (xid != 0 && xid != ServerLedger::kFilling && !has_ended(xid))
      add(hold, {}, TransactionIdGetDatum(static_cast<TransactionId>(xid)));
  }
  return rows;
}

}  // namespace

SQL_FUNCTION(snowid_read_unsettled) {
  if (SRF_IS_FIRSTCALL()) {
    FuncCallContext* first = SRF_FIRSTCALL_INIT();
    MemoryContext outer = MemoryContextSwitchTo(first->multi_call_memory_ctx);
    first->user_fctx = RecoveryInProgress() ? NIL : holder_rows(fcinfo);
    MemoryContextSwitchTo(outer);
  }
  FuncCallContext* calls = SRF_PERCALL_SETUP();
  const auto* rows = static_cast<const List*>(calls->user_fctx);
  const auto index = static_cast<int>(calls->call_cntr);
  if (index == list_length(rows)) SRF_RETURN_DONE(calls);
  SRF_RETURN_NEXT(calls, PointerGetDatum(list_nth(rows, index)));
}

}  // namespace snowid
