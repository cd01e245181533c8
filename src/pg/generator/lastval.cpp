#include "pg/generator/lastval.h"

#include "pg/support/catalog.h"
#include "pg/support/sequence.h"

namespace snowid {
namespace {

bool may_set(Oid sequence, Oid role) {
  return pg_class_aclcheck(sequence, role, ACL_UPDATE) == ACLCHECK_OK;
}

// On the relation, or on any of its columns. It has no lock, and so may be gone.
bool has_any(AclMode rights, Oid relation, Oid role) {
  bool is_gone = false;
  if (pg_class_aclcheck_ext(relation, role, rights, &is_gone) == ACLCHECK_OK) return true;
  return !is_gone && pg_attribute_aclcheck_all(relation, role, rights, ACLMASK_ANY) == ACLCHECK_OK;
}

// The objects of one catalog that name a relation.
List* users_of(Oid relation, Oid catalog) {
  List* users = NIL;
  const ListCell* cell = nullptr;
  foreach (cell, catalog_rows(DependRelationId, DependReferenceIndexId,
                              {{Anum_pg_depend_refclassid, ObjectIdGetDatum(RelationRelationId)},
                               {Anum_pg_depend_refobjid, ObjectIdGetDatum(relation)}})) {
    const auto* use =
        reinterpret_cast<Form_pg_depend>(GETSTRUCT(static_cast<HeapTuple>(lfirst(cell))));
    if (use->classid == catalog) users = lappend_oid(users, use->objid);
  }
  return users;
}

// A view or a rule writes with its owner's rights, but evaluates defaults as the user. So this goes
// up through those whose owners may write to the relation below.
bool may_write(Oid table, Oid role) {
  List* reached = list_make1_oid(table);
  for (int i = 0; i < list_length(reached); ++i) {
    const Oid relation = list_nth_oid(reached, i);
    const AclMode writes = ACL_INSERT | ACL_UPDATE | (relation == table ? 0 : ACL_DELETE);
    if (has_any(writes, relation, role)) return true;
    const ListCell* rule = nullptr;
    foreach (rule, users_of(relation, RewriteRelationId)) {
      HeapTuple row =
          first_row(catalog_rows(RewriteRelationId, RewriteOidIndexId,
                                 {{Anum_pg_rewrite_oid, ObjectIdGetDatum(lfirst_oid(rule))}}));
      if (row == nullptr) continue;
      const Oid above = reinterpret_cast<Form_pg_rewrite>(GETSTRUCT(row))->ev_class;
      const Oid owner = GetSysCacheOid1(RELOID, Anum_pg_class_relowner, ObjectIdGetDatum(above));
      if (has_any(writes, relation, owner)) reached = list_append_unique_oid(reached, above);
    }
  }
  return false;
}

// Those who insert seldom have the right to setval. So it is enough that a table's owner has it,
// has put this call into a default, and lets the role write to the table.
bool is_entrusted(Oid sequence, Oid function, Oid role) {
  const ListCell* user = nullptr;
  foreach (user, users_of(sequence, AttrDefaultRelationId)) {
    HeapTuple row =
        first_row(catalog_rows(AttrDefaultRelationId, AttrDefaultOidIndexId,
                               {{Anum_pg_attrdef_oid, ObjectIdGetDatum(lfirst_oid(user))}}));
    if (row == nullptr) continue;
    Node* call = strip_implicit_coercions(default_expression(row));
    const Oid table = reinterpret_cast<Form_pg_attrdef>(GETSTRUCT(row))->adrelid;
    if (IsA(call, FuncExpr) && castNode(FuncExpr, call)->funcid == function &&
        may_set(sequence, owner_of(table)) && may_write(table, role))
      return true;
  }
  return false;
}

// PL/pgSQL keeps a call site for a whole transaction, in which the role and its rights can change.
struct Permit {
  Oid sequence;
  Oid role;
  TimestampTz statement;

  bool operator==(const Permit&) const = default;
};

void require_permit(FunctionCallInfo fcinfo, Oid sequence) {
  void*& extra = fcinfo->flinfo->fn_extra;
  if (extra == nullptr) extra = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Permit));
  const Permit needed{sequence, GetUserId(), GetCurrentStatementStartTimestamp()};
  if (*static_cast<Permit*>(extra) == needed) return;

  owner_of(sequence);  // fails if there is no such relation
  if (!may_set(sequence, needed.role) &&
      !is_entrusted(sequence, fcinfo->flinfo->fn_oid, needed.role))
    aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SEQUENCE, get_rel_name(sequence));
  *static_cast<Permit*>(extra) = needed;
}

// A heavyweight lock is handed on in order, and would halve the rate of many clients.
using Locks = std::array<LWLock, 16>;
Locks* locks = nullptr;

void attach_locks() {
  const auto initialize = [](void* memory) {
    const int tranche = new_lock_tranche("SnowidLastval");
    for (LWLock& lock : *static_cast<Locks*>(memory)) LWLockInitialize(&lock, tranche);
  };
  locks = static_cast<Locks*>(attach_shared_memory("snowid lastval", sizeof(Locks), initialize));
}

// Leaves the sequence one step before `id`, with that step paid for in the WAL. Nothing relies on
// this value after a crash. The nextval that follows dirties the page, and logs it after a
// checkpoint.
void wind_up(Relation sequence, Buffer buffer, int64_t id) {
  HeapTuple options = SearchSysCache1(SEQRELID, ObjectIdGetDatum(RelationGetRelid(sequence)));
  const auto* limits = reinterpret_cast<Form_pg_sequence>(GETSTRUCT(options));
  const int64_t increment = limits->seqincrement;
  const bool fits = increment > 0 && id >= limits->seqmin && id <= limits->seqmax;
  ReleaseSysCache(options);
  if (!fits) return;

  LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
  Form_pg_sequence_data state = sequence_state(buffer);
  state->last_value = id - increment;
  state->log_cnt = 1;
  state->is_called = true;
  LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

}  // namespace

// Only nextval sets what lastval() reads. An adopted key's sequence has so large an increment that
// any further nextval fails. One that comes between our two calls takes this ID, and ours fails.
void report_through_sequence(FunctionCallInfo fcinfo, Oid sequence, int64_t id) {
  require_permit(fcinfo, sequence);
  PreventCommandIfReadOnly("snowflake_generate()");
  Relation relation = open_as_sequence(sequence, RowExclusiveLock);
  const Buffer buffer = ReadBuffer(relation, 0);
  if (locks == nullptr) attach_locks();
  LWLock* lock = &(*locks)[sequence % locks->size()];
  LWLockAcquire(lock, LW_EXCLUSIVE);
  wind_up(relation, buffer, id);
  const int64_t drawn = nextval_internal(sequence, false);
  LWLockRelease(lock);
  ReleaseBuffer(buffer);
  relation_close(relation, NoLock);
  if (drawn != id) write_sequence(sequence, id);  // as from the session's cache
}

void reserve_lastval() { reserve_shared_memory<sizeof(Locks), attach_locks>(); }

}  // namespace snowid
