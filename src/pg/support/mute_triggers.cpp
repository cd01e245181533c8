// Keeps a table's triggers out of one update. Its owner could disable them too, but only under a
// lock that stops all other writers.
#include "pg/support/catalog.h"

namespace snowid {
namespace {

struct Request {
  Oid table;
  Oid role;
  TransactionId transaction;
};

Request request;
ExecutorStart_hook_type next_start_hook;

// The executor has its own copy of the triggers. Those that enforce a constraint stay.
void mute(TriggerDesc* triggers) {
  triggers->trig_update_before_row = false;  // or each row would be locked first
  for (int i = 0; i < triggers->numtriggers; ++i) {
    Trigger& trigger = triggers->triggers[i];
    if (RI_FKey_trigger_type(trigger.tgfoid) == RI_TRIGGER_NONE &&
        trigger.tgfoid != F_UNIQUE_KEY_RECHECK)
      trigger.tgenabled = TRIGGER_DISABLED;
  }
}

void on_executor_start(QueryDesc* query, int flags) {
  next_start_hook(query, flags);
  if (!OidIsValid(request.table) || query->operation != CMD_UPDATE) return;

  const Request wanted = request;
  request = {};
  if (wanted.role != GetUserId() || wanted.transaction != GetTopTransactionIdIfAny()) return;
  const ListCell* cell = nullptr;
  foreach (cell, query->estate->es_opened_result_relations) {
    const auto* target = static_cast<ResultRelInfo*>(lfirst(cell));
    if (RelationGetRelid(target->ri_RelationDesc) == wanted.table && target->ri_TrigDesc != nullptr)
      mute(target->ri_TrigDesc);
  }
}

}  // namespace

SQL_FUNCTION(snowid_mute_next_update) {
  const Oid table = PG_GETARG_OID(0);
  LockRelationOid(table, RowExclusiveLock);
  require_owner(table);
  // Hooked only now, so that other sessions pay nothing for it.
  if (next_start_hook == nullptr) {
    next_start_hook = ExecutorStart_hook != nullptr ? ExecutorStart_hook : standard_ExecutorStart;
    ExecutorStart_hook = on_executor_start;
  }
  request = {table, GetUserId(), GetTopTransactionId()};
  PG_RETURN_VOID();
}

}  // namespace snowid
