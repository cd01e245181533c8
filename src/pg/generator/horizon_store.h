// Keeps this database's horizon in the sequences snowid_horizon and snowid_horizon_kept.
#pragma once

#include "core/generator/horizon.h"
#include "pg/support/postgres_api.h"

namespace snowid {

// `function` is any function of the extension, and shows which schema it is in. A horizon that
// another backend is just storing looks like a floor here. This takes no lock, so whoever raises
// the generation must store first, or a backend could keep the old horizon.
Horizon peek_horizon(Oid function);

// From lock_horizon to unlock_horizon, no other backend moves the horizon. An error unlocks it.
Horizon lock_horizon(Oid function);
// After peek_horizon: the same, unless another backend has the lock.
std::optional<Horizon> try_lock_horizon();
void store_horizon(Horizon horizon);
void unlock_horizon();

// Makes each database's stored horizon its floor.
void forget_all_horizons();

// Has `callback` called when the sequence is dropped or replaced.
void on_horizon_replaced(void (*callback)());

}  // namespace snowid
