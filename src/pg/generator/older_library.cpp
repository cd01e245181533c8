#include "pg/generator/older_library.h"

#include "pg/generator/snapshots.h"

namespace snowid {
namespace {

const char* find_session(const AttachedLedger& attached) {
  for (const int pid : attached.doubtful_pids) {
    const PGPROC* process = BackendPidGetProc(pid);
    if (process != nullptr && process->databaseId == MyDatabaseId &&
        (process->statusFlags & PROC_IS_AUTOVACUUM) == 0)
      return psprintf("Process %d was connected before the new library was first used.", pid);
  }
  return nullptr;
}

bool began_before(TransactionId xid, Oid function) {
  HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
  if (row == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
  const bool is_before = TransactionIdPrecedes(xid, HeapTupleHeaderGetXmin(row->t_data));
  ReleaseSysCache(row);
  return is_before;
}

// After a restart, only its age tells that a transaction is from before the upgrade.
const char* find_prepared(const AttachedLedger& attached, Oid function) {
  const auto holds = attached.ledger.prepared;
  for (const PGPROC& process : std::span(PreparedXactProcs, max_prepared_xacts)) {
    const TransactionId xid = process.xid;
    if (process.databaseId != MyDatabaseId || !TransactionIdIsInProgress(xid)) continue;
    const auto is_its_hold = [full = full_xid(xid)](const auto& hold) { return hold.xid == full; };
    if (std::none_of(holds.begin(), holds.end(), is_its_hold) &&
        (!attached.doubtful_pids.empty() || began_before(xid, function)))
      return psprintf("Prepared transaction %u may be from before the upgrade.", xid);
  }
  return nullptr;
}

}  // namespace

const char* find_older_writer(const AttachedLedger& attached, Oid function) {
  DatabaseEntry& entry = *attached.entry;
  if (entry.older_library_gone != 0) return nullptr;
  // In this order, as a session may prepare a transaction and then end.
  const char* writer = find_session(attached);
  if (writer == nullptr) writer = find_prepared(attached, function);
  if (writer != nullptr) {
    entry.older_writer_was_found = true;
    return writer;
  }
  const bool was_in_doubt = entry.older_writer_was_found || !attached.doubtful_pids.empty();
  entry.older_library_gone = was_in_doubt ? ended_count_now() : 1;
  return nullptr;
}

}  // namespace snowid
