// Older minor releases skip a default partition when a bound on the key meets IS NOT NULL, which
// min() and max() add unasked. There, a bound of ours could make a query lose rows.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Whether a bound on this entry of the query could set off the fault.
bool may_prune_wrongly(const RangeTblEntry* entry);

// The same for any of its tables, since the planner carries an equality across joins.
bool may_prune_any_wrongly(const Query* query);

}  // namespace snowid
