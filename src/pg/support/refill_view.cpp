// Gives a materialized view that was made again the rows that it had. SQL can fill one only by
// running its query.
#include "pg/support/catalog.h"

namespace snowid {
namespace {

// A column that has changed its type goes through text.
Datum converted(Datum value, const FormData_pg_attribute* from, const FormData_pg_attribute* to) {
  if (from->atttypid == to->atttypid) return value;
  Oid function = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(from->atttypid, &function, &is_varlena);
  char* text = OidOutputFunctionCall(function, value);
  Oid parameter = InvalidOid;
  getTypeInputInfo(to->atttypid, &function, &parameter);
  return OidInputFunctionCall(function, text, parameter, to->atttypmod);
}

void copy_rows(Relation source, Relation view) {
  TupleTableSlot* old_row = table_slot_create(source, nullptr);
  TupleTableSlot* new_row = MakeSingleTupleTableSlot(RelationGetDescr(view), &TTSOpsVirtual);
  TableScanDesc scan = scan_table(source);
  MemoryContext per_row = AllocSetContextCreate(CurrentMemoryContext, "row", ALLOCSET_SMALL_SIZES);
  while (table_scan_getnextslot(scan, ForwardScanDirection, old_row)) {
    CHECK_FOR_INTERRUPTS();
    slot_getallattrs(old_row);
    ExecClearTuple(new_row);
    MemoryContext outer = MemoryContextSwitchTo(per_row);
    for (int i = 0; i < old_row->tts_nvalid; ++i) {
      new_row->tts_isnull[i] = old_row->tts_isnull[i];
      if (old_row->tts_isnull[i]) continue;
      new_row->tts_values[i] =
          converted(old_row->tts_values[i], TupleDescAttr(RelationGetDescr(source), i),
                    TupleDescAttr(RelationGetDescr(view), i));
    }
    // Frozen, as REFRESH writes them, so that an older snapshot does not find the view empty.
    table_tuple_insert(view, ExecStoreVirtualTuple(new_row), GetCurrentCommandId(true),
                       TABLE_INSERT_FROZEN, nullptr);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(per_row);
  }
  table_endscan(scan);
  ExecDropSingleTupleTableSlot(new_row);
  ExecDropSingleTupleTableSlot(old_row);
}

}  // namespace

SQL_FUNCTION(snowid_refill_view) {
  PreventCommandIfReadOnly("_snowid_refill_view()");
  require_owner(PG_GETARG_OID(0));
  require_owner(PG_GETARG_OID(1));
  Relation view = table_open(PG_GETARG_OID(0), AccessExclusiveLock);
  Relation source = table_open(PG_GETARG_OID(1), AccessShareLock);
  if (view->rd_rel->relkind != RELKIND_MATVIEW || RelationIsPopulated(view) ||
      RelationGetIndexList(view) != NIL || source->rd_rel->relkind != RELKIND_RELATION ||
      !source->rd_islocaltemp ||
      RelationGetNumberOfAttributes(source) != RelationGetNumberOfAttributes(view)) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("only an unpopulated materialized view with no index can be filled, from a "
                   "temporary table with as many columns"));
  }
  copy_rows(source, view);
  SetMatViewPopulatedState(view, true);
  table_close(source, NoLock);
  table_close(view, NoLock);
  PG_RETURN_VOID();
}

}  // namespace snowid
