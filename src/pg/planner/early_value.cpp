#include "pg/planner/early_value.h"

#include <cmath>

#include "pg/planner/time_filter.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

constexpr double kYearUs = DAYS_PER_YEAR * USECS_PER_DAY;

// Under 2^53 microseconds, so that multiplying by 1 is exact. Infinities and NaN are not short.
bool is_short(const Interval& interval, double times) {
  const double span_us = std::fabs(interval.month) * kYearUs / MONTHS_PER_YEAR +
                         std::fabs(interval.day) * USECS_PER_DAY + std::fabs(interval.time);
  return span_us * std::max(std::fabs(times), 1.0) < 200 * kYearUs && !std::isnan(times);
}

bool is_call_of(Node* node, std::initializer_list<Oid> functions) {
  if (!IsA(node, OpExpr) && !IsA(node, FuncExpr)) return false;
  const Oid called = IsA(node, OpExpr) ? get_opcode(castNode(OpExpr, node)->opno)
                                       : castNode(FuncExpr, node)->funcid;
  return std::find(functions.begin(), functions.end(), called) != functions.end();
}

bool is_clock(Node* node) {
  return IsA(node, SQLValueFunction) ||
         is_call_of(node, {F_NOW, F_TRANSACTION_TIMESTAMP, F_STATEMENT_TIMESTAMP});
}

bool is_short_step_from_clock(Node* node) {
  if (!IsA(node, OpExpr) ||
      !is_call_of(node, {F_TIMESTAMPTZ_PL_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}))
    return false;
  const List* operands = castNode(OpExpr, node)->args;
  if (!is_clock(nth_node(operands, 0)) || !IsA(lsecond(operands), Const)) return false;
  const Const* step = lsecond_node(Const, operands);
  return step->constisnull || is_short(value_of<Interval>(step->constvalue), 1);
}

bool function_may_fail(Oid function, void* /*unused*/) {
  constexpr Oid kSafe[] = {F_FLOAT8UM, F_LOWER_ANYRANGE, F_UPPER_ANYRANGE, F_UPPER_INC_ANYRANGE};
  return std::find(kSafe, std::end(kSafe), function) == std::end(kSafe) &&
         !get_func_leakproof(function) && find_decoder(function) == nullptr;
}

bool is_extreme(const Aggref* aggregate) {
  const std::string_view name = get_func_name(aggregate->aggfnoid);
  return aggregate->aggfnoid < FirstNormalObjectId && (name == "min" || name == "max");
}

bool is_count(Node* node, int64_t most) {
  if (!IsA(node, Const) || castNode(Const, node)->constisnull) return false;
  const int64_t count = DatumGetInt64(castNode(Const, node)->constvalue);
  return count >= 0 && count <= most;
}

bool gives_one_row_at_most(PlannerInfo* root) {
  const Query* query = root->parse;
  if (query->limitCount != nullptr) return is_count(query->limitCount, 1);
  if (query->hasAggs) return query->groupClause == NIL && query->groupingSets == NIL;
  if (list_length(query->rtable) != 1) return false;
  const RangeTblEntry* source = rt_fetch(1, query->rtable);
  if (source->rtekind == RTE_RESULT) return true;
  return !source->inh && query->groupingSets == NIL && has_one_row(root, root->simple_rel_array[1]);
}

bool subquery_cannot_fail(PlannerInfo* root) {
  Query* query = root->parse;
  if (query->limitOffset != nullptr || query->limitOption == LIMIT_OPTION_WITH_TIES ||
      query->rowMarks != NIL)
    return false;
  const ListCell* cell = nullptr;
  foreach (cell, query->rtable) {
    const auto* source = lfirst_node(RangeTblEntry, cell);
    const bool plain = source->rtekind == RTE_RELATION
                           ? source->relkind != RELKIND_FOREIGN_TABLE &&
                                 source->relkind != RELKIND_MATVIEW &&
                                 source->tablesample == nullptr
                           : source->rtekind == RTE_RESULT || source->rtekind == RTE_JOIN;
    if (!plain || !cannot_fail(root, as_node(source->securityQuals))) return false;
  }
  return cannot_fail(root,
                     as_node(list_make3(query->targetList, query->jointree, query->havingQual))) &&
         gives_one_row_at_most(root);
}

// The value of a subquery is computed when it is first needed. Any other parameter is already
// there.
bool parameter_cannot_fail(PlannerInfo* root, const Param* parameter) {
  if (parameter->paramkind != PARAM_EXEC) return parameter->paramkind == PARAM_EXTERN;
  for (; root != nullptr; root = root->parent_root) {
    const ListCell* cell = nullptr;
    foreach (cell, root->init_plans) {
      const auto* subquery = lfirst_node(SubPlan, cell);
      if (!list_member_int(subquery->setParam, parameter->paramid)) continue;
      return subquery->subLinkType == EXPR_SUBLINK &&
             subquery_cannot_fail(
                 list_nth_node(PlannerInfo, root->glob->subroots, subquery->plan_id - 1));
    }
  }
  return true;
}

bool may_fail(Node* node, void* root) {
  if (node == nullptr || is_clock(node) || is_short_step_from_clock(node)) return false;
  switch (nodeTag(node)) {
    case T_Param:
      return !parameter_cannot_fail(static_cast<PlannerInfo*>(root), castNode(Param, node));
    case T_Aggref:
      if (!is_extreme(castNode(Aggref, node))) return true;
      break;
    case T_FuncExpr:
    case T_OpExpr:
    case T_NullIfExpr:
    case T_DistinctExpr:
      if (check_functions_in_node(node, function_may_fail, nullptr)) return true;
      break;
    case T_ArrayExpr:
      if (castNode(ArrayExpr, node)->multidims) return true;
      break;
    case T_ArrayCoerceExpr:
    case T_Const:
    case T_Var:
    case T_RelabelType:
    case T_CoalesceExpr:
    case T_MinMaxExpr:
    case T_CaseExpr:
    case T_CaseTestExpr:
    case T_BoolExpr:
    case T_NullTest:
    case T_BooleanTest:
    case T_List:
    case T_TargetEntry:
    case T_SortGroupClause:
    case T_FromExpr:
    case T_JoinExpr:
    case T_RangeTblRef:
      break;
    default:
      return true;
  }
  return expression_tree_walker(node, as_walker(may_fail), root);
}

// Anything but the nodes that the planner is known to compute: it skips a domain's check, for one.
bool is_open(Node* node, void* /*unused*/) {
  if (node == nullptr) return false;
  switch (nodeTag(node)) {
    case T_ArrayCoerceExpr:
    case T_ArrayExpr:
    case T_BoolExpr:
    case T_BooleanTest:
    case T_CaseExpr:
    case T_CaseTestExpr:
    case T_CoalesceExpr:
    case T_CoerceViaIO:
    case T_Const:
    case T_DistinctExpr:
    case T_FuncExpr:
    case T_List:
    case T_MinMaxExpr:
    case T_NullIfExpr:
    case T_NullTest:
    case T_OpExpr:
    case T_RelabelType:
    case T_ScalarArrayOpExpr:
    case T_SQLValueFunction:
    case T_SubscriptingRef:
      return expression_tree_walker(node, as_walker(is_open), nullptr);
    default:
      return true;
  }
}

Expr* operand(Node* operation, int index) {
  return static_cast<Expr*>(list_nth(castNode(OpExpr, operation)->args, index));
}

}  // namespace

bool is_fixed_for_scan(PlannerInfo* root, const Var* column, Node* expression) {
  return !contain_volatile_functions(expression) && !contain_subplans(expression) &&
         !bms_is_member(static_cast<int>(column->varno), pull_varnos(root, expression));
}

bool cannot_fail(PlannerInfo* root, Node* expression) { return !may_fail(expression, root); }

bool is_closed(Node* expression) { return !is_open(expression, nullptr); }

std::optional<Shift> match_shift(Node* expression) {
  if (!IsA(expression, OpExpr) ||
      !is_call_of(expression, {F_TIMESTAMPTZ_PL_INTERVAL, F_TIMESTAMPTZ_MI_INTERVAL}))
    return std::nullopt;
  Shift shift{
      operand(expression, 0), operand(expression, 1),
      &makeConst(FLOAT8OID, -1, InvalidOid, sizeof(float8), Float8GetDatum(1), false, true)->xpr};
  Node* step = as_node(shift.interval);
  if (IsA(step, OpExpr) && is_call_of(step, {F_INTERVAL_MUL, F_MUL_D_INTERVAL})) {
    const int interval_side = is_call_of(step, {F_INTERVAL_MUL}) ? 0 : 1;
    shift.interval = operand(step, interval_side);
    shift.times = operand(step, 1 - interval_side);
  }
  if (is_call_of(expression, {F_TIMESTAMPTZ_MI_INTERVAL})) {
    shift.times = &makeFuncExpr(F_FLOAT8UM, FLOAT8OID, list_make1(shift.times), InvalidOid,
                                InvalidOid, COERCE_EXPLICIT_CALL)
                       ->xpr;
  }
  return shift;
}

// Gives its last argument for a time or a step so large that the sum might overflow.
SQL_FUNCTION(snowid_shift) {
  const bool safe = std::fabs(PG_GETARG_TIMESTAMPTZ(0)) < 5000 * kYearUs &&
                    is_short(argument<Interval>(fcinfo, 1), PG_GETARG_FLOAT8(2));
  if (!safe) return PG_GETARG_DATUM(3);
  const Datum step = DirectFunctionCall2(interval_mul, PG_GETARG_DATUM(1), PG_GETARG_DATUM(2));
  return DirectFunctionCall2(timestamptz_pl_interval, PG_GETARG_DATUM(0), step);
}

}  // namespace snowid
