#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// If the query wants rows in the order of a key's time, offers paths that read the key's indexes.
// The planner asks for min() and max() in that way too.
void add_time_ordered_paths(PlannerInfo* root, RelOptInfo* rel);

}  // namespace snowid
