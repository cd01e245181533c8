// A settled ID holds nothing back for a key that it does not cover, and would lose rows silently.
#pragma once

#include "pg/planner/sources.h"

namespace snowid {

bool is_settled_id(const FuncExpr* call);

// Fails if `bound` is a settled ID that does not cover the columns which `value` comes from.
void check_bound(Node* bound, Node* value, Scope scope);

// The call, made to give the lowest ID if the query's partitions have changed since it was planned.
// Null if it reads no partitioned table.
Expr* guard_partitions(PlannerInfo* root, FuncExpr* call);

}  // namespace snowid
