#include "pg/planner/sources.h"

#include "pg/generator/key_info.h"
#include "pg/support/catalog.h"

namespace snowid {
namespace {

List* sources_of_output(Query* query, AttrNumber column, Scope outer) {
  if (query == nullptr) return NIL;
  Scope scope = inside(outer, as_node(query));
  if (query->setOperations != nullptr) {
    List* sources = NIL;
    const ListCell* branch = nullptr;
    foreach (branch, query->rtable) {
      sources = list_concat(
          sources, sources_of_output(lfirst_node(RangeTblEntry, branch)->subquery, column, scope));
    }
    return sources;
  }
  List* outputs = query->commandType == CMD_SELECT ? query->targetList : query->returningList;
  const TargetEntry* output = get_tle_by_resno(outputs, column);
  return output != nullptr ? sources_of(as_node(output->expr), scope) : NIL;
}

List* sources_of_cte(const RangeTblEntry* entry, AttrNumber column, Scope scope) {
  scope = list_copy_tail(scope, static_cast<int>(entry->ctelevelsup));
  if (scope == NIL || entry->self_reference) return NIL;
  const ListCell* cell = nullptr;
  foreach (cell, linitial_node(Query, scope)->cteList) {
    const auto* cte = lfirst_node(CommonTableExpr, cell);
    if (strcmp(cte->ctename, entry->ctename) == 0)
      return sources_of_output(castNode(Query, cte->ctequery), column, scope);
  }
  return NIL;
}

List* sources_of_variable(const Var* variable, Scope scope) {
  scope = list_copy_tail(scope, static_cast<int>(variable->varlevelsup));
  const AttrNumber column = variable->varattno;
  if (scope == NIL || column <= 0) return NIL;
  const List* entries = linitial_node(Query, scope)->rtable;
  if (static_cast<int>(variable->varno) > list_length(entries)) return NIL;
  const RangeTblEntry* entry = rt_fetch(variable->varno, entries);
  if (entry->rtekind == RTE_RELATION)
    return list_make1(new (palloc(sizeof(Source))) Source({entry->relid, column}));
  if (entry->rtekind == RTE_SUBQUERY) return sources_of_output(entry->subquery, column, scope);
  if (entry->rtekind == RTE_CTE) return sources_of_cte(entry, column, scope);
  const List* values =
      entry->rtekind == RTE_JOIN ? entry->joinaliasvars : grouped_expressions(entry);
  return column <= list_length(values) ? sources_of(nth_node(values, column - 1), scope) : NIL;
}

}  // namespace

List* sources_of(Node* value, Scope scope) {
  check_stack_depth();
  if (value == nullptr) return NIL;
  if (IsA(value, Var)) return sources_of_variable(castNode(Var, value), scope);
  if (IsA(value, PlaceHolderVar))
    return sources_of(as_node(castNode(PlaceHolderVar, value)->phexpr), scope);
  if (IsA(value, SubLink))
    return sources_of_output(castNode(Query, castNode(SubLink, value)->subselect), 1, scope);
  if (IsA(value, Aggref) && castNode(Aggref, value)->args != NIL)
    return sources_of(as_node(linitial_node(TargetEntry, castNode(Aggref, value)->args)->expr),
                      scope);
  if (IsA(value, WindowFunc) && castNode(WindowFunc, value)->args != NIL)
    return sources_of(nth_node(castNode(WindowFunc, value)->args, 0), scope);
  List* sources = NIL;
  const ListCell* operand = nullptr;
  foreach (operand, handed_on(value))
    sources = list_concat(sources, sources_of(static_cast<Node*>(lfirst(operand)), scope));
  return sources;
}

}  // namespace snowid
