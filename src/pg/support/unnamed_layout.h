// A call with no layout refuses an ID that is more likely of js53 than of the default layout,
// unless the planner has seen that it comes from a column of the default layout.
#pragma once

#include "pg/support/datums.h"

namespace snowid {

// A copy of the call that takes every ID. It equals the original, and so matches the same indexes.
FuncExpr* with_known_layout(const FuncExpr* call);

bool has_known_layout(const FuncExpr* call);

void require_known_layout(FunctionCallInfo fcinfo);

// For a call whose arguments are an ID and perhaps its layout.
inline const Layout& layout_of_id(FunctionCallInfo fcinfo) {
  if (unlikely(PG_NARGS() == 1 && needs_named_layout(PG_GETARG_INT64(0))))
    require_known_layout(fcinfo);
  return layout_argument(fcinfo, 1);
}

}  // namespace snowid
