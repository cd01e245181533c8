// Reads a sequence for a cursor. pg_sequence_last_value() would take the lock that marks a writer.
#include "pg/support/sequence.h"

namespace snowid {

// Whoever may read a table may know how far its own sequence has come.
SQL_FUNCTION(snowid_last_drawn) {
  const Oid sequence = PG_GETARG_OID(0);
  Relation relation = open_as_sequence(sequence, AccessShareLock);
  Oid table = InvalidOid;
  int32 column = 0;
  const bool is_owned = sequenceIsOwned(sequence, DEPENDENCY_AUTO, &table, &column) ||
                        sequenceIsOwned(sequence, DEPENDENCY_INTERNAL, &table, &column);
  if (pg_class_aclcheck(sequence, GetUserId(), ACL_SELECT | ACL_USAGE) != ACLCHECK_OK &&
      (!is_owned || pg_class_aclcheck(table, GetUserId(), ACL_SELECT) != ACLCHECK_OK))
    aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SEQUENCE, RelationGetRelationName(relation));
  PreventCommandDuringRecovery("snowid_poll()");

  const Buffer page = ReadBuffer(relation, 0);
  LockBuffer(page, BUFFER_LOCK_SHARE);
  const FormData_pg_sequence_data state = *sequence_state(page);
  UnlockReleaseBuffer(page);
  relation_close(relation, NoLock);
  PG_RETURN_INT64(state.last_value - (state.is_called || state.last_value == INT64_MIN ? 0 : 1));
}

}  // namespace snowid
