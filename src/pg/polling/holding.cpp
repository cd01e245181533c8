#include "pg/polling/holding.h"

#include "pg/polling/prepared_holds.h"
#include "pg/polling/snapshots.h"

namespace snowid {

Holder<ServerLedger> holder;
HeldTimes held_times{};
bool is_tied = false;

namespace {

// A standby and a parallel worker store no rows, and keep a hold that nobody reads.
ServerLedger::Hold private_hold;
ServerLedger::Hold* hold = nullptr;

// Both events come after new snapshots have the outcome, and after the WAL is flushed unless the
// commit is asynchronous.
void hand_on(XactEvent event) {
  const uint64_t xid = U64FromFullTransactionId(GetTopFullTransactionIdIfAny());
  if (xid == 0) return;  // it has stored nothing
  const AttachedLedger& attached = attached_ledger();
  if (event == XACT_EVENT_COMMIT) {
    holder.add_commit(attached.ledger, *hold, xid);
  } else {
    attached.ledger.add_prepared(xid, *hold, has_ended);
  }
  if (held_times.latest_ms != 0)
    attached.entry->account.commit(std::max(held_times.latest_ms, held_times.horizon_ms - 1));
}

// A commit waits for no flush if it wrote no WAL, as with an unlogged table. Another transaction
// may have moved the horizon, so the first such commit under each horizon writes an empty record.
void make_commit_flush_horizon() {
  if (XactLastRecEnd != 0 || GetTopTransactionIdIfAny() == InvalidTransactionId ||
      held_times.latest_ms == 0 ||
      attached_ledger().entry->account.is_durable(held_times.latest_ms))
    return;
  char nothing = 0;
  XLogBeginInsert();
  XLogRegisterData(&nothing, sizeof nothing);
  XLogInsert(RM_XLOG_ID, XLOG_NOOP);
}

// A savepoint's end changes nothing, since an ID can outlive it in a variable.
void on_transaction_event(XactEvent event, void* /*unused*/) {
  if (holder.guards().empty()) return;
  if (event == XACT_EVENT_PRE_COMMIT) {
    make_commit_flush_horizon();
    return;
  }
  if (event == XACT_EVENT_PRE_PREPARE) {
    for (const size_t guard : holder.guards()) lock_ticket(guard, hold->first_ticket[guard]);
    return;
  }
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE) hand_on(event);
  holder.release(*hold);
  set_tied(false);
  held_times = {};
}

pg_noinline HoldPlace choose_hold() {
  note_library();
  if (hold == nullptr) RegisterXactCallback(on_transaction_event, nullptr);
  hold = &private_hold;
  // A transaction that began on a standby stays unable to write.
  if (IsParallelWorker() || RecoveryInProgress() || !holder.guards().empty()) return {*hold, 0};
  hold = attached_ledger().hold;
  return find_hold();
}

}  // namespace

void set_tied(bool tied) {
  if (tied != is_tied) hold->xid.store(tied ? kTied : 0);
  is_tied = tied;
}

HoldPlace find_hold() {
  if (unlikely(hold == nullptr || hold == &private_hold)) return choose_hold();
  return {*hold, attached_ledger().ledger.commits->count()};
}

}  // namespace snowid
