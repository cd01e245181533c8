// The libraries of 0.1.0 and 0.2.0 keep no holds. A backend runs the one that it first loaded, and
// what it prepares outlives it.
#pragma once

#include "pg/generator/ledger_store.h"

namespace snowid {

// A sentence on a session or prepared transaction of this database that may have made IDs with such
// a library, or null. Once there is none, the database's entry has `older_library_gone`.
// `function` is one that came with the ledger.
const char* find_older_writer(const AttachedLedger& attached, Oid function);

}  // namespace snowid
