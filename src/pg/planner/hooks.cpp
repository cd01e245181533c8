#include "pg/planner/hooks.h"

#include "pg/generator/settings.h"
#include "pg/planner/bound_check.h"
#include "pg/planner/key_conditions.h"
#include "pg/planner/layout_check.h"
#include "pg/planner/snowflake_extremes.h"
#include "pg/planner/time_estimate.h"
#include "pg/planner/time_order.h"
#include "pg/support/folded_bounds.h"
#include "pg/support/unnamed_layout.h"

namespace snowid {
namespace {

set_rel_pathlist_hook_type next_pathlist_hook;

// Runs after constant folding, and before the conditions are handed out to their tables.
void on_table(PlannerInfo* root, RelOptInfo* rel) {
  if (has_folded_bounds(root)) check_layouts(root);
  sort_snowflake_as_bigint(root->parse);
  if (!settings.rewrite_time_filters) return;
  if (rel->reloptkind == RELOPT_BASEREL) add_key_conditions(root, rel);
  if (rel->reloptkind == RELOPT_OTHER_MEMBER_REL) add_key_conditions_to_branch(root, rel);
}

void improve_paths(PlannerInfo* root, RelOptInfo* rel, const RangeTblEntry* entry) {
  if (entry->rtekind != RTE_RELATION || entry->tablesample != nullptr || rel->fdwroutine != nullptr)
    return;
  if (IS_DUMMY_REL(rel)) return;
  const bool filtered = has_time_filter(root, rel);
  if (filtered) correct_row_estimate(root, rel, entry->inh);
  if (entry->inh) return;
  add_late_lookups(root, rel);
  add_time_ordered_paths(root, rel);
  if (filtered) streamline_filters(root, rel);
}

void on_pathlist(PlannerInfo* root, RelOptInfo* rel, Index index, RangeTblEntry* entry) {
  if (settings.rewrite_time_filters) improve_paths(root, rel, entry);
  if (next_pathlist_hook != nullptr) next_pathlist_hook(root, rel, index, entry);
}

}  // namespace

// The planner calls this while it folds constants, and that loads the library in time for the hooks
// to see a backend's first query.
SQL_FUNCTION(snowid_planner_support) {
  auto* request = reinterpret_cast<Node*>(PG_GETARG_POINTER(0));
  if (!IsA(request, SupportRequestSimplify)) PG_RETURN_POINTER(nullptr);
  PlannerInfo* root = castNode(SupportRequestSimplify, request)->root;
  FuncExpr* call = castNode(SupportRequestSimplify, request)->fcall;
  // Level 0 is a stand-in, cut off from the queries around it. The call is planned again in those.
  const bool is_rooted = root != nullptr && root->query_level > 0;
  if (root != nullptr && is_settled_id(call)) {
    if (is_rooted) check_layouts(root);
    PG_RETURN_POINTER(guard_partitions(root, call));
  }
  if (!is_rooted || !assumes_default_layout(call)) PG_RETURN_POINTER(nullptr);
  check_layouts(root);
  PG_RETURN_POINTER(reads_default_layout(root, call) ? with_known_layout(call) : nullptr);
}

void install_planner_hooks() {
  install_table_hook<on_table>();
  next_pathlist_hook = set_rel_pathlist_hook;
  set_rel_pathlist_hook = on_pathlist;
}

}  // namespace snowid
