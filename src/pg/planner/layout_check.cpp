#include "pg/planner/layout_check.h"

#include "pg/generator/key_info.h"
#include "pg/planner/bound_check.h"
#include "pg/planner/sources.h"
#include "pg/support/catalog.h"
#include "pg/support/errors.h"
#include "pg/support/folded_bounds.h"
#include "pg/support/unnamed_layout.h"

namespace snowid {
namespace {

// The columns that a column's foreign keys name.
List* referenced_by(Source referrer) {
  List* referenced = NIL;
  const ListCell* cell = nullptr;
  foreach (cell,
           catalog_rows(ConstraintRelationId, ConstraintRelidTypidNameIndexId,
                        {{Anum_pg_constraint_conrelid, ObjectIdGetDatum(referrer.relation)}})) {
    auto* row = static_cast<HeapTuple>(lfirst(cell));
    const auto* key = reinterpret_cast<Form_pg_constraint>(GETSTRUCT(row));
    if (key->contype != CONSTRAINT_FOREIGN) continue;
    ArrayType* own =
        DatumGetArrayTypeP(catalog_value(ConstraintRelationId, row, Anum_pg_constraint_conkey));
    ArrayType* named =
        DatumGetArrayTypeP(catalog_value(ConstraintRelationId, row, Anum_pg_constraint_confkey));
    for (int i = 0; i < ARR_DIMS(own)[0]; ++i) {
      if (reinterpret_cast<AttrNumber*>(ARR_DATA_PTR(own))[i] != referrer.column) continue;
      const AttrNumber column = reinterpret_cast<AttrNumber*>(ARR_DATA_PTR(named))[i];
      referenced = lappend(referenced, new (palloc(sizeof(Source))) Source{key->confrelid, column});
    }
  }
  return referenced;
}

// From the column's default, or else from the nearest one that its foreign keys lead to.
std::optional<Layout> layout_of(Source source) {
  List* reached = list_make1(&source);
  for (int i = 0; i < list_length(reached); ++i) {
    const Source& next = *static_cast<Source*>(list_nth(reached, i));
    const auto is_next = [&](const ListCell& cell) {
      return *static_cast<Source*>(cell.ptr_value) == next;
    };
    if (std::any_of(reached->elements, reached->elements + i, is_next)) continue;  // a cycle
    if (const auto generator = generator_of(next.relation, next.column)) return generator->layout;
    reached = list_concat(reached, referenced_by(next));
  }
  return std::nullopt;
}

void check_column(const FuncExpr* call, Source source) {
  const std::optional<Layout> known = layout_of(source);
  if (!known) return;
  const Layout layout = *known;
  const bool is_settled = c_function(call->funcid) == snowid_snowflake_settled;
  const bool all_parts = is_settled || c_function(call->funcid) == snowid_snowflake_decode;
  if (all_parts ? layout.decodes_as(kDefaultLayout) : layout.tells_time_as(kDefaultLayout)) return;

  const char* function = get_func_name(call->funcid);
  const char* name = quote_identifier(get_attname(source.relation, source.column, false));
  const char* operand = call->funcresulttype == INT8OID ? "t" : name;
  const char* right_call =
      psprintf("%s(%s'%s')", function, is_settled ? "" : psprintf("%s, ", operand),
               print_layout(layout).data());
  ereport(
      ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
      errmsg("column %s of %s needs its layout named, as in %s", name,
             quote_identifier(get_rel_name(source.relation)), right_call),
      errdetail("It holds IDs in %s, which the default layout would misread.", layout_text(layout)),
      errhint("Write %s. To read the column in the default layout all the same, name 'default'.",
              right_call));
}

void check_value(const FuncExpr* call, Node* value, Scope scope) {
  const ListCell* source = nullptr;
  foreach (source, sources_of(value, scope))
    check_column(call, *static_cast<Source*>(lfirst(source)));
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
    check_value(decoder, nth_node(decoder->args, 0), scope);
  } else if (is_opclause(node) && list_length(castNode(OpExpr, node)->args) == 2) {
    const List* operands = castNode(OpExpr, node)->args;
    for (const int side : {0, 1}) {
      check_bound(nth_node(operands, side), nth_node(operands, 1 - side), scope);
      const FuncExpr* bound = call_without_layout(nth_node(operands, side), true);
      if (bound != nullptr) check_value(bound, nth_node(operands, 1 - side), scope);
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
         function == snowid_snowflake_min || function == snowid_snowflake_max ||
         function == snowid_snowflake_advance;
}

bool reads_default_layout(const PlannerInfo* root, const FuncExpr* call) {
  if (call->funcresulttype == INT8OID) return false;  // it takes no ID
  Scope scope = NIL;
  for (; root != nullptr && root->parse != nullptr; root = root->parent_root)
    scope = lappend(scope, root->parse);
  List* sources = sources_of(nth_node(call->args, 0), scope);
  const ListCell* source = nullptr;
  foreach (source, sources) {
    const auto layout = layout_of(*static_cast<Source*>(lfirst(source)));
    if (!layout || !layout->tells_time_as(kDefaultLayout)) return false;
  }
  return sources != NIL;
}

bool would_refuse_ids(const FuncExpr* call, const RangeTblEntry* table, AttrNumber column) {
  if (has_known_layout(call) || !assumes_default_layout(call)) return false;
  HeapTuple statistics = SearchSysCacheCopy3(STATRELATTINH, ObjectIdGetDatum(table->relid),
                                             Int16GetDatum(column), BoolGetDatum(table->inh));
  if (statistics == nullptr) return false;
  for (const int kind : {STATISTIC_KIND_HISTOGRAM, STATISTIC_KIND_MCV}) {
    AttStatsSlot slot;
    if (get_attstatsslot(&slot, statistics, kind, InvalidOid, ATTSTATSSLOT_VALUES) &&
        std::any_of(slot.values, slot.values + slot.nvalues,
                    [](Datum id) { return needs_named_layout(DatumGetInt64(id)); }))
      return true;
  }
  return false;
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
