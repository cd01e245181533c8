// The planner turns snowflake_min(constant) into a number before any hook sees the query. So the
// call itself notes its result, and the layout check knows the number by that note.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Does nothing unless the planner is folding this call.
void note_folded_bound(FunctionCallInfo fcinfo, int64_t id);

// Whether a call with no layout has been folded for this query.
bool has_folded_bounds(PlannerInfo* root);

// The call with no layout that a constant of this query stands for, or null.
const FuncExpr* folded_bound(Node* node);

}  // namespace snowid
