// Marks the calls of a generator that are a column's default. See default_calls.h.
#include "pg/support/catalog.h"
#include "pg/support/default_calls.h"

namespace snowid {
namespace {

// A call that was read from the catalog has no place in the statement's text.
bool has_stored_call(Node* node, void* function) {
  if (node == nullptr) return false;
  if (IsA(node, FuncExpr) && castNode(FuncExpr, node)->funcid == *static_cast<Oid*>(function) &&
      castNode(FuncExpr, node)->location < 0)
    return true;
  return expression_tree_walker(node, as_walker(has_stored_call), function);
}

// The default of a function's argument is stored too, but is not yet in the query's tree.
bool fills_column(const Query* query, Oid function) {
  if (query == nullptr || (query->commandType != CMD_INSERT && query->commandType != CMD_UPDATE))
    return false;
  if (has_stored_call(as_node(query->targetList), &function)) return true;
  const ListCell* entry = nullptr;
  foreach (entry, query->rtable) {
    if (has_stored_call(as_node(lfirst_node(RangeTblEntry, entry)->values_lists), &function))
      return true;
  }
  return false;
}

}  // namespace

// COPY plans a default with no query.
SQL_FUNCTION(snowid_generator_support) {
  auto* node = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(node, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  const auto* request = castNode(SupportRequestSimplify, node);
  const bool is_default = request->root != nullptr
                              ? fills_column(request->root->parse, request->fcall->funcid)
                              : ActivePortal != nullptr && ActivePortal->commandTag == CMDTAG_COPY;
  if (!is_default) PG_RETURN_POINTER(nullptr);
  auto* marked = static_cast<FuncExpr*>(copyObjectImpl(request->fcall));
  marked->funcformat = kDefaultCall;
  PG_RETURN_POINTER(marked);
}

}  // namespace snowid
