// From PostgreSQL 19 on, a subscription can set sequences to the publisher's values. That could
// lower the horizon, so ours leave it before the command commits, and before any worker sees them.
#include "pg/support/sequence.h"

namespace snowid {

SQL_FUNCTION(snowid_unsubscribe) {
  CommandCounterIncrement();
  for (const char* name :
       {"snowid_horizon", "snowid_horizon_kept", "snowid_writer", "snowid_answered"}) {
    const Oid sequence = open_sequence(name, fcinfo->flinfo->fn_oid);
    if (OidIsValid(sequence)) RemoveSubscriptionRel(InvalidOid, sequence);
  }
  PG_RETURN_VOID();
}

}  // namespace snowid
