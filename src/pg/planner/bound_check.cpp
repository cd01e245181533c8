#include "pg/planner/bound_check.h"

#include "pg/generator/key_info.h"
#include "pg/polling/partition_sets.h"
#include "pg/support/catalog.h"
#include "pg/support/errors.h"

namespace snowid {
namespace {

bool covers(const FuncExpr* call, std::string_view format) {
  const PGFunction function = c_function(call->funcid);
  if (function == snowid_ulid_settled) return format == "ulid";
  if (function == snowid_uuidv7_settled) return format == "uuidv7" || format == "typeid";
  return format == "snowflake" || format == "shortid";
}

bool has_row_for(Oid catalog, Oid index, AttrNumber column, Oid relation) {
  return catalog_rows(catalog, index, {{column, ObjectIdGetDatum(relation)}}) != NIL;
}

// Rows that come from another server commit here in an order of their own.
const char* why_shared(Oid table) {
  const Oid distributed = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
  const Oid by_table =
      get_relname_relid("pg_dist_partition_logical_relid_index", PG_CATALOG_NAMESPACE);
  if (OidIsValid(by_table) && has_row_for(distributed, by_table, 1, table)) return "is distributed";
  const ListCell* member = nullptr;
  foreach (member, find_all_inheritors(table, NoLock, nullptr)) {
    const Oid relation = lfirst_oid(member);
    if (get_rel_relkind(relation) == RELKIND_FOREIGN_TABLE) return "has rows on another server";
    if (has_row_for(SubscriptionRelRelationId, SubscriptionRelSrrelidSrsubidIndexId,
                    Anum_pg_subscription_rel_srrelid, relation))
      return "is filled by a subscription";
  }
  return nullptr;
}

// A call with no layout has its own check.
const char* why_uncovered(const FuncExpr* call, Source source) {
  if (const char* why = why_shared(source.relation)) return psprintf("Its table %s.", why);
  const auto generator = generator_of(source.relation, source.column);
  if (!generator) {
    return has_other_generator(source.relation, source.column)
               ? "Its values come from a sequence or a generator that is not snowid's."
               : nullptr;
  }
  if (!covers(call, generator->format))
    return psprintf("It holds IDs of the format %s.", generator->format);
  if (call->args == NIL || !generator->layout || !IsA(linitial(call->args), Const)) return nullptr;
  const Const* named = linitial_node(Const, call->args);
  if (named->constisnull || value_of<Layout>(named->constvalue).decodes_as(*generator->layout))
    return nullptr;
  return psprintf("It holds IDs in %s.", layout_text(*generator->layout));
}

bool collect_partitioned(Node* node, void* tables) {
  if (node == nullptr) return false;
  if (IsA(node, Query))
    return query_tree_walker(castNode(Query, node), as_walker(collect_partitioned), tables,
                             QTW_EXAMINE_RTES_BEFORE);
  if (!IsA(node, RangeTblEntry))
    return expression_tree_walker(node, as_walker(collect_partitioned), tables);
  const RangeTblEntry* entry = castNode(RangeTblEntry, node);
  List*& found = *static_cast<List**>(tables);
  if (entry->rtekind == RTE_RELATION && entry->relkind == RELKIND_PARTITIONED_TABLE)
    found = list_append_unique_oid(found, entry->relid);
  return false;
}

}  // namespace

bool is_settled_id(const FuncExpr* call) {
  const PGFunction function = c_function(call->funcid);
  return function == snowid_snowflake_settled || function == snowid_ulid_settled ||
         function == snowid_uuidv7_settled;
}

void check_bound(Node* bound, Node* value, Scope scope) {
  check_stack_depth();
  if (bound == nullptr) return;
  const ListCell* cell = nullptr;
  if (IsA(bound, SubLink) && castNode(SubLink, bound)->subLinkType == EXPR_SUBLINK) {
    const auto* query = castNode(Query, castNode(SubLink, bound)->subselect);
    check_bound(as_node(linitial_node(TargetEntry, query->targetList)->expr), value, scope);
  } else if (!IsA(bound, FuncExpr) || !is_settled_id(castNode(FuncExpr, bound))) {
    foreach (cell, handed_on(bound)) check_bound(static_cast<Node*>(lfirst(cell)), value, scope);
  } else {
    const FuncExpr* call = castNode(FuncExpr, bound);
    foreach (cell, sources_of(value, scope)) {
      const Source source = *static_cast<Source*>(lfirst(cell));
      const char* why = why_uncovered(call, source);
      if (why == nullptr) continue;
      ereport(
          ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("%s() does not cover column %s of %s", get_func_name(call->funcid),
                 quote_identifier(get_attname(source.relation, source.column, false)),
                 quote_identifier(get_rel_name(source.relation))),
          errdetail("%s", why),
          errhint("Use the bound of the column's own generator, or snowid_poll() for a sequence."));
    }
  }
}

Expr* guard_partitions(PlannerInfo* root, FuncExpr* call) {
  if (root->simple_rel_array != nullptr) return nullptr;  // a partition's copy, guarded already
  List* tables = NIL;
  for (const PlannerInfo* level = root; level != nullptr; level = level->parent_root)
    collect_partitioned(as_node(level->parse), static_cast<void*>(&tables));
  if (tables == NIL || root->glob == nullptr) return nullptr;

  const PartitionSet planned = partition_set_of(tables);
  root->glob->relationOids = list_concat(root->glob->relationOids, planned.parents);
  auto* roots = static_cast<Oid*>(palloc(list_length(tables) * sizeof(Oid)));
  for (int i = 0; i < list_length(tables); ++i) roots[i] = list_nth_oid(tables, i);
  Expr* holds =
      call_sibling(call, "_snowid_has_planned_partitions",
                   list_make2(makeConst(OIDVECTOROID, -1, InvalidOid, -1,
                                        PointerGetDatum(buildoidvector(roots, list_length(tables))),
                                        false, false),
                              makeConst(OIDOID, -1, InvalidOid, sizeof(Oid),
                                        ObjectIdGetDatum(planned.fingerprint), false, true)));
  if (holds == nullptr) {
    root->glob->dependsOnRole = true;
    return nullptr;
  }

  CaseWhen* usual = makeNode(CaseWhen);
  usual->expr = holds;
  usual->result = static_cast<Expr*>(copyObjectImpl(call));
  CaseExpr* guarded = makeNode(CaseExpr);
  guarded->casetype = call->funcresulttype;
  guarded->args = list_make1(usual);
  const bool is_wide = call->funcresulttype != INT8OID;
  guarded->defresult =
      &makeConst(call->funcresulttype, -1, InvalidOid, is_wide ? 16 : 8,
                 is_wide ? PointerGetDatum(palloc0(16)) : Int64GetDatum(-1), false, !is_wide)
           ->xpr;
  return &guarded->xpr;
}

}  // namespace snowid
