// Marks the calls of a generator that are a column's default, and lets COPY batch their rows.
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

constexpr int kOwnArguments = 2;  // of _snowid_call_generator, before the generator's

// COPY batches rows if nextval is all that is volatile in their defaults, since that reads no
// table. Nor do we, so the call goes through a STABLE function. A nextval(NULL) among its arguments
// does nothing, and keeps the whole volatile for all who ask otherwise.
Expr* batchable(FuncExpr* call) {
  if (!may_execute(call->funcid) || !may_execute(F_NEXTVAL)) return &call->xpr;
  Expr* wrapper =
      call_sibling(call, "_snowid_call_generator",
                   list_make2(makeConst(INTERNALOID, -1, InvalidOid, sizeof(Datum),
                                        ObjectIdGetDatum(call->funcid), false, true),
                              makeFuncExpr(F_NEXTVAL, INT8OID,
                                           list_make1(makeNullConst(REGCLASSOID, -1, InvalidOid)),
                                           InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL)));
  if (wrapper == nullptr) return &call->xpr;
  call->funcid = castNode(FuncExpr, wrapper)->funcid;
  call->args = list_concat(castNode(FuncExpr, wrapper)->args, call->args);
  return &call->xpr;
}

// A second simplification, as in an inlined function, folds that nextval away. So it starts anew.
FuncExpr* unwrapped(FuncExpr* call) {
  if (call->args == NIL || exprType(nth_node(call->args, 0)) != INTERNALOID) return call;
  auto* plain = static_cast<FuncExpr*>(copyObjectImpl(call));
  plain->funcid = DatumGetObjectId(linitial_node(Const, call->args)->constvalue);
  plain->args = list_copy_tail(call->args, kOwnArguments);
  return plain;
}

}  // namespace

SQL_FUNCTION(snowid_call_generator) {
  constexpr int kMostPassedOn = 2;
  FmgrInfo* own = fcinfo->flinfo;
  if (own->fn_extra == nullptr) {
    auto* generator = static_cast<FmgrInfo*>(MemoryContextAlloc(own->fn_mcxt, sizeof(FmgrInfo)));
    fmgr_info_cxt(PG_GETARG_OID(0), generator, own->fn_mcxt);
    generator->fn_expr = own->fn_expr;
    own->fn_extra = generator;
  }
  LOCAL_FCINFO(call, kMostPassedOn);
  InitFunctionCallInfoData(*call, static_cast<FmgrInfo*>(own->fn_extra), PG_NARGS() - kOwnArguments,
                           InvalidOid, nullptr, nullptr);
  for (int i = 0; i < call->nargs; ++i) {
    if (PG_ARGISNULL(kOwnArguments + i)) PG_RETURN_NULL();
    call->args[i] = fcinfo->args[kOwnArguments + i];
  }
  return FunctionCallInvoke(call);
}

// COPY plans a default with no query.
SQL_FUNCTION(snowid_generator_support) {
  auto* node = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(node, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  const auto* request = castNode(SupportRequestSimplify, node);
  FuncExpr* call = unwrapped(request->fcall);
  const bool is_default = request->root != nullptr
                              ? fills_column(request->root->parse, call->funcid)
                              : ActivePortal != nullptr && ActivePortal->commandTag == CMDTAG_COPY;
  if (!is_default) PG_RETURN_POINTER(call == request->fcall ? nullptr : call);
  auto* marked = static_cast<FuncExpr*>(copyObjectImpl(call));
  marked->funcformat = kDefaultCall;
  PG_RETURN_POINTER(request->root == nullptr ? batchable(marked) : &marked->xpr);
}

}  // namespace snowid
