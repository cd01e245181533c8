// Which calls of a generator are a column's default, and so run under a write lock on their table.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// The parser gives this form to none of our calls.
constexpr CoercionForm kDefaultCall = COERCE_SQL_SYNTAX;

inline bool is_default_call(FunctionCallInfo fcinfo) {
  const Node* call = fcinfo->flinfo != nullptr ? fcinfo->flinfo->fn_expr : nullptr;
  return call != nullptr && IsA(call, FuncExpr) &&
         reinterpret_cast<const FuncExpr*>(call)->funcformat == kDefaultCall;
}

}  // namespace snowid
