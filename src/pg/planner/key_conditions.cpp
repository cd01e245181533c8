#include "pg/planner/key_conditions.h"

#include "pg/planner/early_value.h"
#include "pg/planner/layout_check.h"
#include "pg/planner/lookup.h"
#include "pg/planner/pruning_fault.h"
#include "pg/planner/time_filter.h"
#include "pg/support/catalog.h"

namespace snowid {
namespace {

// As a condition's place in the query's text, this tells ours from the user's. It survives copies.
constexpr int kAddedHere = -2;
constexpr Index kAnyTable = 0;

struct Rewrite {
  PlannerInfo* root;
  Index table;
  // Another condition may switch the scan off, as when a cached plan meets a setting that is unset.
  bool gated = false;
  bool only_replaces = false;
};

bool may_run_early(Rewrite rewrite, Expr* value) {
  return cannot_fail(rewrite.root, as_node(value)) || (!rewrite.gated && is_closed(as_node(value)));
}

// A value that may be computed early, and is `value` or lies beyond it toward `edge`. Null if there
// is none.
Expr* early_value(Rewrite rewrite, const TimeFilter& filter, Expr* value, Edge edge) {
  if (may_run_early(rewrite, value)) return value;
  const auto shift = match_shift(as_node(value));
  if (!shift || !cannot_fail(rewrite.root, as_node(list_make2(shift->interval, shift->times))))
    return nullptr;
  const Datum infinity = TimestampTzGetDatum(edge == Edge::lowest ? DT_NOBEGIN : DT_NOEND);
  Const* otherwise =
      makeConst(TIMESTAMPTZOID, -1, InvalidOid, sizeof(TimestampTz), infinity, false, true);
  return call_sibling(filter.call, "_snowid_shift",
                      list_make4(early_value(rewrite, filter, shift->time, edge), shift->interval,
                                 shift->times, otherwise));
}

// Under OR, an arm that has folded to NULL would keep every index out.
Expr* any_possible(const List* arms) {
  List* possible = NIL;
  const ListCell* arm = nullptr;
  foreach (arm, arms) {
    auto* parts = static_cast<List*>(lfirst(arm));
    bool is_null = false;
    const ListCell* part = nullptr;
    foreach (part, parts)
      is_null |= IsA(lfirst(part), Const) && lfirst_node(Const, part)->constisnull;
    if (is_null) continue;
    Expr* all = make_ands_explicit(parts);
    possible = is_orclause(all) ? list_concat(possible, castNode(BoolExpr, all)->args)
                                : lappend(possible, all);
  }
  return possible != NIL ? any_of(possible) : reinterpret_cast<Expr*>(makeBoolConst(false, false));
}

Expr* early_bound(Rewrite rewrite, TimeFilter filter, Edge edge) {
  filter.value = early_value(rewrite, filter, filter.value, filter.range ? Edge::lowest : edge);
  if (filter.range)
    filter.range->high = early_value(rewrite, filter, filter.range->high, Edge::highest);
  return time_bound(filter, edge);
}

List* key_conditions(Rewrite rewrite, const TimeFilter& filter) {
  if (filter.list != NIL) {
    // One value that fails makes the list fail, for rows of any time.
    if (!may_run_early(rewrite, filter.value)) return NIL;
    List* arms = NIL;
    const ListCell* value = nullptr;
    foreach (value, filter.list) {
      List* bounds = key_conditions(rewrite, filter.with_value(value));
      if (bounds == NIL) return NIL;
      arms = lappend(arms, bounds);
    }
    return make_ands_implicit(any_possible(arms));
  }

  const Oid key_type = getBaseType(exprType(as_node(filter.key())));
  List* conditions = NIL;
  for (const Edge edge : {Edge::lowest, Edge::highest}) {
    if (!filter.bounds(edge)) continue;
    const bool lowest = edge == Edge::lowest;
    List* arguments = list_make1(early_bound(rewrite, filter, edge));
    if (filter.layout() != nullptr) arguments = lappend(arguments, filter.layout());
    Expr* bound = call_sibling(
        filter.call, lowest ? filter.decoder->min_name : filter.decoder->max_name, arguments);
    if (bound == nullptr) continue;
    // From ulid to uuid, for a ULID in a uuid column; folding drops it in every other case. It is
    // explicit so that postgres_fdw sends it.
    bound = &makeRelabelType(bound, key_type, -1, InvalidOid, COERCE_EXPLICIT_CAST)->xpr;
    const Oid comparison =
        btree_operator(key_type, lowest ? BTGreaterEqualStrategyNumber : BTLessEqualStrategyNumber);
    Expr* condition =
        make_opclause(comparison, BOOLOID, false, static_cast<Expr*>(copyObjectImpl(filter.key())),
                      bound, InvalidOid, InvalidOid);
    castNode(OpExpr, condition)->location = kAddedHere;
    conditions = lappend(conditions, eval_const_expressions(rewrite.root, as_node(condition)));
  }
  return conditions;
}

// The condition at `place` is neither AND nor OR.
List* with_key_condition(Rewrite rewrite, List* conditions, int place) {
  const auto is_wanted = [&](const Var* column) {
    return !rewrite.only_replaces &&
           (rewrite.table == kAnyTable || rewrite.table == static_cast<Index>(column->varno)) &&
           !may_prune_wrongly(planner_rt_fetch(column->varno, rewrite.root));
  };
  Node* condition = nth_node(conditions, place);
  if (const auto filter = match_time_filter(rewrite.root, condition)) {
    const Var* column = filter->column;
    return is_wanted(column) &&
                   !would_refuse_ids(filter->call, planner_rt_fetch(column->varno, rewrite.root),
                                     column->varattno)
               ? list_concat_unique(conditions, key_conditions(rewrite, *filter))
               : conditions;
  }
  const auto lookup = match_lookup(condition);
  if (!lookup || may_prune_any_wrongly(rewrite.root->parse)) return conditions;
  Node* on_key = eval_const_expressions(rewrite.root, as_node(lookup->condition));
  if (lookup->is_equivalent) {
    lfirst(list_nth_cell(conditions, place)) = on_key;
  } else if (is_wanted(lookup->column) &&
             is_fixed_for_scan(rewrite.root, lookup->column, as_node(lookup->value)) &&
             may_run_early(rewrite, lookup->value)) {
    conditions = list_append_unique(conditions, on_key);
  }
  return conditions;
}

// The first call of ours that a tree of AND and OR compares with something; or null.
const FuncExpr* compared_call(PlannerInfo* root, Node* condition) {
  if (const auto filter = match_time_filter(root, condition)) return filter->call;
  if (const FuncExpr* call = lookup_call(condition)) return call;
  if (!is_andclause(condition) && !is_orclause(condition)) return nullptr;
  check_stack_depth();
  const ListCell* part = nullptr;
  foreach (part, castNode(BoolExpr, condition)->args) {
    if (const FuncExpr* call = compared_call(root, static_cast<Node*>(lfirst(part)))) return call;
  }
  return nullptr;
}

bool has_gate(const List* conditions) {
  const ListCell* condition = nullptr;
  foreach (condition, conditions) {
    if (!contain_var_clause(static_cast<Node*>(lfirst(condition)))) return true;
  }
  return false;
}

// All of `conditions` must be true, even in an outer join's ON. Under OR, each arm gets its own.
List* with_key_conditions(Rewrite rewrite, List* conditions) {
  check_stack_depth();
  for (int i = 0, count = list_length(conditions); i < count; ++i) {
    Node* condition = nth_node(conditions, i);
    if (compared_call(rewrite.root, condition) == nullptr) continue;
    rewrite.root->glob->dependsOnRole = true;  // it may not call what we add
    rewrite.gated = rewrite.gated || has_gate(conditions);
    if (is_orclause(condition)) {
      Rewrite in_arm = rewrite;
      in_arm.gated = rewrite.gated || has_gate(castNode(BoolExpr, condition)->args);
      List* arms = NIL;
      const ListCell* arm = nullptr;
      foreach (arm, castNode(BoolExpr, condition)->args) {
        List* parts = list_copy(make_ands_implicit(static_cast<Expr*>(lfirst(arm))));
        arms = lappend(arms, with_key_conditions(in_arm, parts));
      }
      List* either = make_ands_implicit(any_possible(arms));  // several, if one arm is left
      lfirst(list_nth_cell(conditions, i)) = linitial(either);
      conditions = list_concat(conditions, list_copy_tail(either, 1));
    } else {
      conditions = with_key_condition(rewrite, conditions, i);
    }
  }
  return conditions;
}

void add_in_join_tree(Rewrite rewrite, Node* tree) {
  check_stack_depth();
  Node** conditions = nullptr;
  if (IsA(tree, FromExpr)) {
    FromExpr* from = castNode(FromExpr, tree);
    ListCell* cell = nullptr;
    foreach (cell, from->fromlist) add_in_join_tree(rewrite, static_cast<Node*>(lfirst(cell)));
    conditions = &from->quals;
  } else if (IsA(tree, JoinExpr)) {
    JoinExpr* join = castNode(JoinExpr, tree);
    add_in_join_tree(rewrite, join->larg);
    add_in_join_tree(rewrite, join->rarg);
    // A merged full join takes no extra condition, and no index could use one.
    rewrite.only_replaces = join->jointype == JOIN_FULL;
    conditions = &join->quals;
  }
  if (conditions != nullptr && *conditions != nullptr && IsA(*conditions, List)) {
    *conditions = as_node(with_key_conditions(rewrite, castNode(List, *conditions)));
  }
}

// The old one may be part of a path or of an equivalence class, and so stays as it is.
RestrictInfo* with_clause(const RestrictInfo* old, Expr* clause) {
  RestrictInfo* changed = makeNode(RestrictInfo);
  *changed = *old;
  changed->clause = clause;
  changed->orclause = nullptr;
  changed->mergeopfamilies = NIL;
  return changed;
}

Expr* streamlined(PlannerInfo* root, Expr* condition) {
  if (is_andclause(condition) || is_orclause(condition)) {
    List* parts = NIL;
    const ListCell* part = nullptr;
    foreach (part, castNode(BoolExpr, condition)->args) {
      if (is_orclause(condition) || bounded_key(static_cast<Node*>(lfirst(part))) == nullptr)
        parts = lappend(parts, streamlined(root, static_cast<Expr*>(lfirst(part))));
    }
    return is_orclause(condition) ? make_orclause(parts) : make_ands_explicit(parts);
  }
  const auto filter = match_time_filter(root, as_node(condition));
  Expr* quick = filter ? quick_test(*filter) : nullptr;
  return quick != nullptr ? make_orclause(list_make2(quick, condition)) : condition;
}

}  // namespace

Node* bounded_key(Node* condition) {
  if (IsA(condition, OpExpr))
    return castNode(OpExpr, condition)->location == kAddedHere ? get_leftop(condition) : nullptr;
  if (!is_andclause(condition) && !is_orclause(condition)) return nullptr;
  Node* key = nullptr;
  const ListCell* part = nullptr;
  foreach (part, castNode(BoolExpr, condition)->args) {
    key = bounded_key(static_cast<Node*>(lfirst(part)));
    if (key == nullptr) break;
  }
  return key;
}

void add_key_conditions(PlannerInfo* root, const RelOptInfo* rel) {
  if (root->parse->jointree == nullptr) return;  // CREATE INDEX and CLUSTER plan without one
  add_in_join_tree({root, rel->relid}, as_node(root->parse->jointree));
  ListCell* policy = nullptr;
  foreach (policy, root->simple_rte_array[rel->relid]->securityQuals) {
    lfirst(policy) = with_key_conditions({root, rel->relid}, static_cast<List*>(lfirst(policy)));
  }
}

// Outside the UNION ALL there may be no key to name. But the planner folds each condition anew for
// each branch, so we wrap it in snowid_bounded(), which folds into the branch's own key conditions.
void add_key_conditions_to_branch(PlannerInfo* root, const RelOptInfo* branch) {
  AppendRelInfo* link = root->append_rel_array[branch->relid];
  if (root->simple_rte_array[link->parent_relid]->rtekind != RTE_SUBQUERY) return;
  ListCell* cell = nullptr;
  foreach (cell, root->simple_rel_array[link->parent_relid]->baserestrictinfo) {
    const RestrictInfo* outer = lfirst_node(RestrictInfo, cell);
    if (contain_subplans(as_node(outer->clause))) continue;
    const FuncExpr* call =
        compared_call(root, adjust_appendrel_attrs(root, as_node(outer->clause), 1, &link));
    if (call == nullptr) continue;
    root->glob->dependsOnRole = true;
    Expr* wrapped = call_sibling(call, "_snowid_bounded", list_make1(outer->clause));
    if (wrapped != nullptr) lfirst(cell) = with_clause(outer, wrapped);
  }
}

SQL_FUNCTION(snowid_bounded) { return PG_GETARG_DATUM(0); }

SQL_FUNCTION(snowid_bounded_support) {
  auto* request = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(request, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  const auto* simplify = castNode(SupportRequestSimplify, request);
  // Only while the branches are set up: a call that a user wrote could stand under NOT.
  if (simplify->root == nullptr || simplify->root->append_rel_array == nullptr)
    PG_RETURN_POINTER(nullptr);
  List* conditions =
      list_copy(make_ands_implicit(static_cast<Expr*>(linitial(simplify->fcall->args))));
  const Rewrite rewrite{simplify->root, kAnyTable, simplify->root->hasPseudoConstantQuals};
  PG_RETURN_POINTER(make_ands_explicit(with_key_conditions(rewrite, conditions)));
}

void add_late_lookups(PlannerInfo* root, RelOptInfo* rel) {
  bool has_replaced = false;
  for (int i = 0; i < list_length(rel->baserestrictinfo); ++i) {
    const RestrictInfo* old = list_nth_node(RestrictInfo, rel->baserestrictinfo, i);
    const auto lookup = match_lookup(as_node(old->clause));
    if (!lookup || !lookup->is_equivalent) continue;
    auto* on_key =
        reinterpret_cast<Expr*>(eval_const_expressions(root, as_node(lookup->condition)));
    RestrictInfo* replaced = make_simple_restrictinfo(root, on_key);
    replaced->security_level = old->security_level;
    replaced->leakproof = !contain_leaked_vars(as_node(on_key));
    lfirst(list_nth_cell(rel->baserestrictinfo, i)) = replaced;
    root->glob->dependsOnRole = has_replaced = true;
  }
  if (has_replaced) create_index_paths(root, rel);
}

void streamline_filters(PlannerInfo* root, RelOptInfo* rel) {
  const ListCell* index = nullptr;
  foreach (index, rel->indexlist) {  // such an index may answer the filter itself
    if (lfirst_node(IndexOptInfo, index)->indexprs != NIL) return;
  }
  for (int i = 0; i < list_length(rel->baserestrictinfo); ++i) {
    const RestrictInfo* old = list_nth_node(RestrictInfo, rel->baserestrictinfo, i);
    const auto filter = find_time_filter(root, as_node(old->clause));
    if (!filter || (!filter->calendar && !is_orclause(old->clause))) continue;
    root->glob->dependsOnRole = true;
    // An index that is not partial shares this list.
    lfirst(list_nth_cell(rel->baserestrictinfo, i)) =
        with_clause(old, streamlined(root, old->clause));
  }
}

}  // namespace snowid
