// An index scan or partition pruning computes its bounds before it sees a row, even where the query
// would never have come to the filter. So a bound may be made only of what cannot fail.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Whether an index scan of the column's table can compute the expression once, with the same
// result.
bool is_fixed_for_scan(PlannerInfo* root, const Var* column, Node* expression);

bool cannot_fail(PlannerInfo* root, Node* expression);

// The planner computes it anyway, to estimate the filter. It has no column or parameter.
bool is_closed(Node* expression);

// time + interval * times, which can overflow: snowid_shift stands in for it.
struct Shift {
  Expr* time;
  Expr* interval;
  Expr* times;
};
std::optional<Shift> match_shift(Node* expression);

}  // namespace snowid
