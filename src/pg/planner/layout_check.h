// Refuses a query that would read a column in the default layout, when its IDs have another.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

bool assumes_default_layout(const FuncExpr* call);

// Looks at the query's own text and its views alone. What a table stores (indexes, constraints,
// generated columns) is planned apart from it, and so goes on working.
void check_layouts(PlannerInfo* root);

}  // namespace snowid
