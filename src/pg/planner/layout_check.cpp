#include "pg/planner/layout_check.h"

#include "pg/generator/key_info.h"
#include "pg/support/catalog.h"
#include "pg/support/errors.h"
#include "pg/support/folded_bounds.h"

namespace snowid {
namespace {

// The query that an expression stands in, and then those around it.
using Scope = List*;

Scope inside(Scope outer, Node* query) { return lcons(query, list_copy(outer)); }

void check_column(const FuncExpr* call, Oid relation, AttrNumber column) {
  const auto generator = generator_of(relation, column);
  if (!generator || !generator->layout) return;
  const Layout layout = *generator->layout;
  const bool is_settled = c_function(call->funcid) == snowid_snowflake_settled;
  const bool all_parts = is_settled || c_function(call->funcid) == snowid_snowflake_decode;
  if (all_parts ? layout.decodes_as(kDefaultLayout) : layout.tells_time_as(kDefaultLayout)) return;

  const char* function = get_func_name(call->funcid);
  const char* name = quote_identifier(get_attname(relation, column, false));
  const char* operand = call->funcresulttype == INT8OID ? "t" : name;
  const char* right_call =
      psprintf("%s(%s'%s')", function, is_settled ? "" : psprintf("%s, ", operand),
               print_layout(layout).data());
  ereport(
      ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
      errmsg("column %s of %s needs its layout named, as in %s", name,
             quote_identifier(get_rel_name(relation)), right_call),
      errdetail("Its default makes IDs in %s, which the default layout would misread.",
                layout_text(layout)),
      errhint("Write %s. To read the column in the default layout all the same, name 'default'.",
              right_call));
}

void trace(const FuncExpr* call, Node* value, Scope scope);

void trace_output(const FuncExpr* call, Query* query, AttrNumber column, Scope outer) {
  if (query == nullptr) return;
  Scope scope = inside(outer, as_node(query));
  if (query->setOperations != nullptr) {
    const ListCell* branch = nullptr;
    foreach (branch, query->rtable) {
      trace_output(call, lfirst_node(RangeTblEntry, branch)->subquery, column, scope);
    }
    return;
  }
  List* outputs = query->commandType == CMD_SELECT ? query->targetList : query->returningList;
  if (const TargetEntry* output = get_tle_by_resno(outputs, column))
    trace(call, as_node(output->expr), scope);
}

void trace_cte(const FuncExpr* call, const RangeTblEntry* entry, AttrNumber column, Scope scope) {
  scope = list_copy_tail(scope, static_cast<int>(entry->ctelevelsup));
  if (scope == NIL || entry->self_reference) return;
  const ListCell* cell = nullptr;
  foreach (cell, linitial_node(Query, scope)->cteList) {
    const auto* cte = lfirst_node(CommonTableExpr, cell);
    if (strcmp(cte->ctename, entry->ctename) == 0)
      trace_output(call, castNode(Query, cte->ctequery), column, scope);
  }
}

void trace_variable(const FuncExpr* call, const Var* variable, Scope scope) {
  scope = list_copy_tail(scope, static_cast<int>(variable->varlevelsup));
  const AttrNumber column = variable->varattno;
  if (scope == NIL || column <= 0) return;
  const RangeTblEntry* entry = rt_fetch(variable->varno, linitial_node(Query, scope)->rtable);
  if (entry->rtekind == RTE_RELATION) {
    check_column(call, entry->relid, column);
  } else if (entry->rtekind == RTE_SUBQUERY) {
    trace_output(call, entry->subquery, column, scope);
  } else if (entry->rtekind == RTE_CTE) {
    trace_cte(call, entry, column, scope);
  } else {
    const List* sources =
        entry->rtekind == RTE_JOIN ? entry->joinaliasvars : grouped_expressions(entry);
    if (column <= list_length(sources)) trace(call, nth_node(sources, column - 1), scope);
  }
}

// Follows a value back to the table columns that it comes from.
void trace(const FuncExpr* call, Node* value, Scope scope) {
  check_stack_depth();
  if (value == nullptr) return;
  if (IsA(value, Var)) {
    trace_variable(call, castNode(Var, value), scope);
  } else if (IsA(value, PlaceHolderVar)) {
    trace(call, as_node(castNode(PlaceHolderVar, value)->phexpr), scope);
  } else if (IsA(value, SubLink)) {
    trace_output(call, castNode(Query, castNode(SubLink, value)->subselect), 1, scope);
  } else if (IsA(value, Aggref) && castNode(Aggref, value)->args != NIL) {
    trace(call, as_node(linitial_node(TargetEntry, castNode(Aggref, value)->args)->expr), scope);
  } else if (IsA(value, WindowFunc) && castNode(WindowFunc, value)->args != NIL) {
    trace(call, nth_node(castNode(WindowFunc, value)->args, 0), scope);
  } else {
    const ListCell* operand = nullptr;
    foreach (operand, handed_on(value)) trace(call, static_cast<Node*>(lfirst(operand)), scope);
  }
}

const FuncExpr* call_without_layout(Node* node, bool gives_id) {
  // As in id <= (SELECT snowflake_settled()), which is how a parallel scan takes it.
  if (gives_id && IsA(node, SubLink) && castNode(SubLink, node)->subLinkType == EXPR_SUBLINK) {
    const auto* query = castNode(Query, castNode(SubLink, node)->subselect);
    node = as_node(linitial_node(TargetEntry, query->targetList)->expr);
  }
  if (!IsA(node, FuncExpr)) return gives_id ? folded_bound(node) : nullptr;
  const FuncExpr* call = castNode(FuncExpr, node);
  return (call->funcresulttype == INT8OID) == gives_id && assumes_default_layout(call) ? call
                                                                                       : nullptr;
}

bool check_calls(Node* node, void* context) {
  auto* scope = static_cast<Scope>(context);
  if (node == nullptr) return false;
  if (IsA(node, Query)) {
    return query_tree_walker(castNode(Query, node), as_walker(check_calls), inside(scope, node), 0);
  }
  if (IsA(node, OnConflictExpr)) {  // its target only names an index
    const auto* conflict = castNode(OnConflictExpr, node);
    return check_calls(as_node(list_make2(conflict->onConflictSet, conflict->onConflictWhere)),
                       scope);
  }
  if (const FuncExpr* decoder = call_without_layout(node, false)) {
    trace(decoder, nth_node(decoder->args, 0), scope);
  } else if (is_opclause(node) && list_length(castNode(OpExpr, node)->args) == 2) {
    const List* operands = castNode(OpExpr, node)->args;
    for (const int side : {0, 1}) {
      const FuncExpr* bound = call_without_layout(nth_node(operands, side), true);
      if (bound != nullptr) trace(bound, nth_node(operands, 1 - side), scope);
    }
  }
  return expression_tree_walker(node, as_walker(check_calls), scope);
}

// So that a query with many calls is checked once.
const PlannerInfo* checked_root = nullptr;

void remember_checked(PlannerInfo* root) {
  MemoryContext memory = GetMemoryChunkContext(root);
  auto* forget = static_cast<MemoryContextCallback*>(
      MemoryContextAllocZero(memory, sizeof(MemoryContextCallback)));
  forget->func = [](void*) { checked_root = nullptr; };
  MemoryContextRegisterResetCallback(memory, forget);
  checked_root = root;
}

}  // namespace

bool assumes_default_layout(const FuncExpr* call) {
  if (list_length(call->args) > 1) return false;
  const PGFunction function = c_function(call->funcid);
  if (call->args == NIL) return function == snowid_snowflake_settled;
  return function == snowid_snowflake_timestamp || function == snowid_snowflake_decode ||
         function == snowid_snowflake_min || function == snowid_snowflake_max;
}

// The planner folds some expressions under another query's root, so we trust only the whole tree.
void check_layouts(PlannerInfo* root) {
  while (root->parent_root != nullptr) root = root->parent_root;
  if (root->parse == nullptr || root == checked_root) return;
  check_calls(as_node(root->parse), NIL);
  // The branches of a flattened UNION ALL have left the query.
  const ListCell* branch = nullptr;
  foreach (branch, root->append_rel_list) {
    check_calls(as_node(lfirst_node(AppendRelInfo, branch)->translated_vars),
                list_make1(root->parse));
  }
  remember_checked(root);
}

}  // namespace snowid
