#include "pg/generator/horizon_store.h"

#include "pg/generator/shared.h"
#include "pg/support/datums.h"
#include "pg/support/sequence.h"

namespace snowid {
namespace {

constexpr const char* kSequenceName = "snowid_horizon";

Oid sequence = InvalidOid;
Oid kept_sequence = InvalidOid;
bool took_lock = false;  // a standby cannot, and has no writer to keep out
void (*replaced_callback)() = nullptr;

// The locks that setval takes come first, so that nobody waits for DDL with the horizon locked.
void open_sequences(Oid function) {
  sequence = open_sequence(kSequenceName, function);
  kept_sequence = open_sequence("snowid_horizon_kept", function);
  if (!OidIsValid(sequence)) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("sequence \"%s\" does not exist in the schema of extension \"snowid\"",
                   kSequenceName));
  }
}

// It is held for microseconds and never across a transaction. So, like the wait of nextval() for
// its page, this wait is none of lock_timeout's business.
void take_lock() {
  const int outer_settings = NewGUCNestLevel();
  set_config_option("lock_timeout", "0", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                    false);
  LockDatabaseObject(RelationRelationId, sequence, 0, ExclusiveLock);
  AtEOXact_GUC(false, outer_settings);
}

// Invariant: a restore can raise the horizon and never lower it, as no dump sets the kept sequence.
Horizon read_horizon() {
  Shared& state = shared();
  const int64_t stored_ms = std::max(read_sequence(sequence), read_sequence(kept_sequence));
  SpinLockAcquire(&state.horizons_lock);
  const Horizon horizon = state.horizons.recall(MyDatabaseId, std::min(stored_ms, kLastUnixMs + 1));
  SpinLockRelease(&state.horizons_lock);
  return horizon;
}

}  // namespace

Horizon peek_horizon(Oid function) {
  open_sequences(function);
  return read_horizon();
}

Horizon lock_horizon(Oid function) {
  open_sequences(function);
  took_lock = !RecoveryInProgress();
  if (took_lock) take_lock();
  return read_horizon();
}

std::optional<Horizon> try_lock_horizon() {
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, sequence, 0);
  took_lock = LockAcquire(&tag, ExclusiveLock, false, true) != LOCKACQUIRE_NOT_AVAIL;
  return took_lock ? std::optional(read_horizon()) : std::nullopt;
}

void store_horizon(Horizon horizon) {
  Shared& state = shared();
  // The kept one comes first: a backend that reads the new value in either may issue IDs up to it.
  write_sequence(kept_sequence, horizon.limit_ms);
  write_sequence(sequence, horizon.limit_ms);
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
