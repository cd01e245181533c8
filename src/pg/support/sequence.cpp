#include "pg/support/sequence.h"

#include "pg/support/catalog.h"

namespace snowid {
namespace {

// Whoever may make an ID may move the horizon this way, and in no other.
MaybeDatum call_as_owner(PGFunction function, Oid sequence, MaybeDatum value = {}) {
  if (!OidIsValid(sequence)) return std::nullopt;
  Oid user = InvalidOid;
  int security = 0;
  GetUserIdAndSecContext(&user, &security);
  SetUserIdAndSecContext(owner_of(sequence), security | SECURITY_LOCAL_USERID_CHANGE);
  const MaybeDatum result = call_nullable(function, ObjectIdGetDatum(sequence), value);
  SetUserIdAndSecContext(user, security);
  return result;
}

// Before the update, anyone could have made a sequence with one of the newer names. The owners are
// compared first, since opening pg_depend would add a sixth to a connection's first insert.
bool is_ours(Oid sequence, Oid function) {
  const Oid owner = GetSysCacheOid1(PROCOID, Anum_pg_proc_proowner, ObjectIdGetDatum(function));
  return owner_of(sequence) == owner ||
         OidIsValid(getExtensionOfObject(RelationRelationId, sequence));
}

}  // namespace

Oid open_sequence(const char* name, Oid function) {
  const Oid sequence = get_relname_relid(name, get_func_namespace(function));
  if (!OidIsValid(sequence) || !is_ours(sequence, function)) return InvalidOid;
  LockRelationOid(sequence, RowExclusiveLock);
  return sequence;
}

int64_t read_sequence(Oid sequence) {
  return DatumGetInt64(call_as_owner(pg_sequence_last_value, sequence).value_or(0));
}

void write_sequence(Oid sequence, int64_t value) {
  call_as_owner(setval_oid, sequence, Int64GetDatum(value));
}

Relation open_as_sequence(Oid sequence, LOCKMODE mode) {
  Relation relation = relation_open(sequence, mode);
  if (relation->rd_rel->relkind != RELKIND_SEQUENCE) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("\"%s\" is not a sequence", RelationGetRelationName(relation)));
  }
  return relation;
}

Form_pg_sequence_data sequence_state(Buffer page) {
  Page bytes = BufferGetPage(page);
  HeapTupleData row{};
  row.t_data = reinterpret_cast<HeapTupleHeader>(
      PageGetItem(bytes, PageGetItemId(bytes, FirstOffsetNumber)));
  return reinterpret_cast<Form_pg_sequence_data>(GETSTRUCT(&row));
}

}  // namespace snowid
