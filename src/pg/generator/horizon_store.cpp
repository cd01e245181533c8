#include "pg/generator/horizon_store.h"

#include "pg/generator/shared.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

constexpr const char* kSequenceName = "snowid_horizon";

Oid sequence = InvalidOid;
bool took_lock = false;  // a standby cannot, and has no writer to keep out
void (*replaced_callback)() = nullptr;

Oid find_sequence(Oid function) {
  const Oid found = get_relname_relid(kSequenceName, get_func_namespace(function));
  if (!OidIsValid(found)) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("sequence \"%s\" does not exist in the schema of extension \"snowid\"",
                   kSequenceName));
  }
  return found;
}

// Whoever may make an ID may move the horizon this way, and in no other.
MaybeDatum call_as_owner(PGFunction function, MaybeDatum value = {}) {
  HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(sequence));
  if (!HeapTupleIsValid(row)) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("extension \"snowid\" was concurrently dropped"));
  }
  const Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(row))->relowner;
  ReleaseSysCache(row);

  Oid user = InvalidOid;
  int security = 0;
  GetUserIdAndSecContext(&user, &security);
  SetUserIdAndSecContext(owner, security | SECURITY_LOCAL_USERID_CHANGE);
  const MaybeDatum result = call_nullable(function, ObjectIdGetDatum(sequence), value);
  SetUserIdAndSecContext(user, security);
  return result;
}

// The lock that setval takes comes first, so that nobody waits for DDL with the horizon locked.
void open_sequence(Oid function) {
  sequence = find_sequence(function);
  LockRelationOid(sequence, RowExclusiveLock);
}

Horizon read_horizon() {
  Shared& state = shared();
  const int64_t stored_ms = DatumGetInt64(call_as_owner(pg_sequence_last_value).value_or(0));
  SpinLockAcquire(&state.horizons_lock);
  const Horizon horizon = state.horizons.recall(MyDatabaseId, std::min(stored_ms, kLastUnixMs + 1));
  SpinLockRelease(&state.horizons_lock);
  return horizon;
}

}  // namespace

Horizon peek_horizon(Oid function) {
  open_sequence(function);
  return read_horizon();
}

Horizon lock_horizon(Oid function) {
  open_sequence(function);
  took_lock = !RecoveryInProgress();
  if (took_lock) LockDatabaseObject(RelationRelationId, sequence, 0, ExclusiveLock);
  return read_horizon();
}

void store_horizon(Horizon horizon) {
  Shared& state = shared();
  call_as_owner(setval_oid, Int64GetDatum(horizon.limit_ms));
  SpinLockAcquire(&state.horizons_lock);
  state.horizons.remember(MyDatabaseId, horizon);
  SpinLockRelease(&state.horizons_lock);
}

void unlock_horizon() {
  if (took_lock) UnlockDatabaseObject(RelationRelationId, sequence, 0, ExclusiveLock);
}

void forget_all_horizons() {
  Shared& state = shared();
  SpinLockAcquire(&state.horizons_lock);
  state.horizons = {};
  SpinLockRelease(&state.horizons_lock);
}

void on_horizon_replaced(void (*callback)()) {
  replaced_callback = callback;
  CacheRegisterRelcacheCallback(
      [](Datum /*unused*/, Oid relation) {
        if (relation == sequence || relation == InvalidOid) replaced_callback();
      },
      0);
}

}  // namespace snowid
