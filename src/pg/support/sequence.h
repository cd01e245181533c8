// The extension's sequences are words of durable state. The WAL record of a setval precedes the
// commit of any row that relies on it and no rollback undoes it, so recovery and replication need
// no help.
#pragma once

#include "pg/support/datums.h"

namespace snowid {

// Takes the lock that setval takes. InvalidOid if the schema of `function` has no such sequence, as
// before ALTER EXTENSION UPDATE.
Oid open_sequence(const char* name, Oid function);

// These two check no privilege. A sequence that is missing or was never set reads as 0.
int64_t read_sequence(Oid sequence);
void write_sequence(Oid sequence, int64_t value);

// For any sequence. The state is in its one page, which the caller has locked.
Relation open_as_sequence(Oid sequence, LOCKMODE mode);
Form_pg_sequence_data sequence_state(Buffer page);

}  // namespace snowid
