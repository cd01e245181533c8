#include "pg/support/unnamed_layout.h"

#include "pg/support/catalog.h"

namespace snowid {
namespace {

// The parser gives this form to none of our calls, and it survives into parallel workers.
constexpr CoercionForm kKnownLayout = COERCE_SQL_SYNTAX;

}  // namespace

FuncExpr* with_known_layout(const FuncExpr* call) {
  auto* known = static_cast<FuncExpr*>(copyObjectImpl(call));
  known->funcformat = kKnownLayout;
  return known;
}

bool has_known_layout(const FuncExpr* call) { return call->funcformat == kKnownLayout; }

void require_known_layout(FunctionCallInfo fcinfo) {
  Node* call = fcinfo->flinfo != nullptr ? fcinfo->flinfo->fn_expr : nullptr;
  if (call == nullptr || !IsA(call, FuncExpr)) return;  // an estimate of ours
  if (has_known_layout(castNode(FuncExpr, call))) return;
  // What a table stores must survive a restore, and go on working until the update has named it.
  if (!check_function_bodies || !OidIsValid(type_beside(fcinfo->flinfo->fn_oid, "publicid_secret")))
    return;
  const char* function = get_func_name(fcinfo->flinfo->fn_oid);
  ereport(
      ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
      errmsg("ID " INT64_FORMAT " needs its layout named", PG_GETARG_INT64(0)),
      errdetail("It may be of a 53-bit layout, which the default layout would read as January "
                "2025."),
      errhint("Write %s(id, 'js53'), or %s(id, 'default') if it is that old.", function, function));
}

}  // namespace snowid
