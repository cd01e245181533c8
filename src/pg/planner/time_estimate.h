#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

bool has_time_filter(PlannerInfo* root, const RelOptInfo* rel);

// For a table that has one.
void correct_row_estimate(PlannerInfo* root, RelOptInfo* rel, bool has_children);

}  // namespace snowid
