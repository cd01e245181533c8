// Refuses a query that would read a column in the default layout, when its IDs have another.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

bool assumes_default_layout(const FuncExpr* call);

// Whether such a call takes its ID from columns that are known to have the default layout.
bool reads_default_layout(const PlannerInfo* root, const FuncExpr* call);

// Whether the statistics of a column show IDs that such a call would refuse. An index would skip
// them, and so hide the error.
bool would_refuse_ids(const FuncExpr* call, const RangeTblEntry* table, AttrNumber column);

// Looks at the query's own text and its views alone. What a table stores (indexes, constraints,
// generated columns) is planned apart from it.
void check_layouts(PlannerInfo* root);

}  // namespace snowid
