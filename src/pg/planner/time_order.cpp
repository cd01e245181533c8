// Among the keys that have a time, key order is time order. The others sort as NULL, so the table
// is read as a UNION ALL of pieces: the keys with a time, and before or after them each range of
// the rest.
//
// Invariant: each scan is one that the planner built for the table itself, and the union belongs to
// a relation of its own. So what the planner later does to a table's paths (it adds join conditions
// to them, merges them with their siblings' and prunes them) meets nothing that it would not have
// made.
#include "pg/planner/time_order.h"

#include "pg/planner/time_filter.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// An expression on a parent table or a UNION ALL, for one of its parts.
Node* translated(PlannerInfo* root, Node* expression, Index relid) {
  AppendRelInfo* link = root->append_rel_array != nullptr ? root->append_rel_array[relid] : nullptr;
  return link == nullptr ? expression
                         : adjust_appendrel_attrs(
                               root, translated(root, expression, link->parent_relid), 1, &link);
}

// A branch of a UNION ALL can supply a NULL.
bool has_known_layout(const KeyTime& time) {
  const Expr* layout = time.layout();
  return layout == nullptr || (IsA(layout, Const) && !castNode(Const, time.layout())->constisnull);
}

std::optional<KeyTime> time_in_order(PlannerInfo* root, const RelOptInfo* rel,
                                     const PathKey* order) {
  if (order->pk_eclass->ec_has_volatile) return std::nullopt;
  const ListCell* cell = nullptr;
  foreach (cell, order->pk_eclass->ec_members) {
    const auto* member = static_cast<EquivalenceMember*>(lfirst(cell));
    if (member->em_datatype != TIMESTAMPTZOID || order->pk_opfamily != btree_family(TIMESTAMPTZOID))
      continue;
    if (!bms_equal(member->em_relids, IS_OTHER_REL(rel) ? rel->top_parent_relids : rel->relids))
      continue;
    if (contain_subplans(as_node(member->em_expr))) continue;
    const auto time = match_key_time(translated(root, as_node(member->em_expr), rel->relid));
    if (time && time->column->varattno > 0 && has_known_layout(*time)) return time;
  }
  return std::nullopt;
}

Expr* null_test(Expr* value, NullTestType type) {
  NullTest* test = makeNode(NullTest);
  test->arg = value;
  test->nulltesttype = type;
  test->location = -1;
  return &test->xpr;
}

Expr* compare_key(const KeyTime& time, int16 strategy, int64_t id) {
  Const* value = makeConst(INT8OID, -1, InvalidOid, sizeof id, Int64GetDatum(id), false, true);
  return make_opclause(btree_operator(INT8OID, strategy), BOOLOID, false, time.key(), &value->xpr,
                       InvalidOid, InvalidOid);
}

bool wants_only_times(PlannerInfo* root, const RelOptInfo* rel, const KeyTime& time) {
  const Expr* has_time = null_test(&time.call->xpr, IS_NOT_NULL);
  const ListCell* cell = nullptr;
  foreach (cell, rel->baserestrictinfo) {
    Node* condition = as_node(lfirst_node(RestrictInfo, cell)->clause);
    const auto filter = match_time_filter(root, condition);
    if (equal(condition, has_time) || (filter && equal(filter->call, time.call))) return true;
  }
  return false;
}

// The conditions of the scan for the keys with a time, and of each scan for the others.
struct Pieces {
  List* timed;
  List* timeless;
};

Pieces pieces_of(PlannerInfo* root, const RelOptInfo* rel, const KeyTime& time) {
  Pieces pieces{list_make1(null_test(time.key(), IS_NOT_NULL)), NIL};
  if (time.decoder->timeless == Timeless::outside_layout) {
    const Layout layout = time.layout() != nullptr
                              ? value_of<Layout>(castNode(Const, time.layout())->constvalue)
                              : kDefaultLayout;
    const int64_t highest = layout.highest_id();
    const int64_t lowest = std::min(first_dated_id(layout) - 1, highest) + 1;
    pieces = {list_make1(compare_key(time, BTGreaterEqualStrategyNumber, lowest)),
              list_make1(list_make1(compare_key(time, BTLessStrategyNumber, lowest)))};
    if (highest < INT64_MAX) {
      pieces.timed = lappend(pieces.timed, compare_key(time, BTLessEqualStrategyNumber, highest));
      pieces.timeless =
          lappend(pieces.timeless, list_make1(compare_key(time, BTGreaterStrategyNumber, highest)));
    }
  }
  if (wants_only_times(root, rel, time)) return {pieces.timed, NIL};

  if (time.decoder->timeless == Timeless::anywhere) {
    pieces.timeless =
        list_make1(list_make2(linitial(pieces.timed), null_test(&time.call->xpr, IS_NULL)));
    pieces.timed = lappend(pieces.timed, null_test(&time.call->xpr, IS_NOT_NULL));
  }
  if (may_be_null(root->simple_rte_array[rel->relid]->relid, time.column->varattno)) {
    pieces.timeless = lappend(pieces.timeless, list_make1(null_test(time.key(), IS_NULL)));
  }
  return pieces;
}

// Asks the planner how it would scan the table if this were its only index, and the query had these
// conditions too. `share` is that of the rows which meet them.
IndexPath* scan_with(PlannerInfo* root, RelOptInfo* rel, const IndexOptInfo* index,
                     const List* conditions, Selectivity share) {
  IndexOptInfo* piece = makeNode(IndexOptInfo);
  *piece = *index;
  piece->amhasgetbitmap = false;
  piece->indrestrictinfo = list_copy(index->indrestrictinfo);
  const ListCell* cell = nullptr;
  foreach (cell, conditions) {
    RestrictInfo* condition = make_simple_restrictinfo(root, static_cast<Expr*>(lfirst(cell)));
    // To estimate a bound, the planner would read the index's end, which doubles its time.
    if (IsA(condition->clause, OpExpr)) condition->norm_selec = share;
    piece->indrestrictinfo = lappend(piece->indrestrictinfo, condition);
  }

  const RelOptInfo whole = *rel;
  rel->indexlist = list_make1(piece);
  rel->rows = clamp_row_est(rel->rows * share);
  rel->pathlist = rel->partial_pathlist = rel->ppilist = NIL;
  create_index_paths(root, rel);
  Path* scan = get_cheapest_path_for_pathkeys(rel->pathlist, NIL, nullptr, TOTAL_COST, false);
  *rel = whole;
  return scan != nullptr && IsA(scan, IndexPath) ? castNode(IndexPath, scan) : nullptr;
}

// As the planner does for a UNION ALL. An Append of the table itself would be taken for a list of
// its partitions.
Path* union_of(PlannerInfo* root, RelOptInfo* rel, List* scans, List* order) {
  RelOptInfo* all = fetch_upper_rel(root, UPPERREL_SETOP, rel->relids);
  all->reltarget = rel->reltarget;
  all->consider_parallel = rel->consider_parallel;
  AppendPath* pieces = ordered_append(root, all, scans, order, rel->rows);
  return &create_projection_path(root, rel, &pieces->path, rel->reltarget)->path;
}

// The index's columns before the key must each be held to one value.
bool is_in_key_order(const IndexPath* scan, int key_position) {
  Bitmapset* held = nullptr;
  const ListCell* cell = nullptr;
  foreach (cell, scan->indexclauses) {
    const auto* used = lfirst_node(IndexClause, cell);
    Expr* condition = linitial_node(RestrictInfo, used->indexquals)->clause;
    if (IsA(condition, ScalarArrayOpExpr)) return false;
    if (used->indexcol < key_position && IsA(condition, OpExpr) &&
        get_op_opfamily_strategy(castNode(OpExpr, condition)->opno,
                                 scan->indexinfo->opfamily[used->indexcol]) ==
            BTEqualStrategyNumber) {
      held = bms_add_member(held, used->indexcol);
    }
  }
  return bms_num_members(held) == key_position;
}

void add_path_through(PlannerInfo* root, RelOptInfo* rel, const IndexOptInfo* index,
                      int key_position, Pieces pieces, PathKey* order) {
  IndexPath* timed = scan_with(root, rel, index, pieces.timed, 1);
  if (timed == nullptr || !is_in_key_order(timed, key_position)) return;
  timed->indexscandir = is_descending(order) == index->reverse_sort[key_position]
                            ? ForwardScanDirection
                            : BackwardScanDirection;
  timed->path.pathkeys = list_make1(order);

  List* scans = list_make1(timed);
  const ListCell* cell = nullptr;
  foreach (cell, pieces.timeless) {
    IndexPath* scan = scan_with(root, rel, index, static_cast<List*>(lfirst(cell)), 0);
    if (scan == nullptr) return;
    scan->path.pathkeys = timed->path.pathkeys;
    scans = order->pk_nulls_first ? lcons(scan, scans) : lappend(scans, scan);
  }
  add_path(rel, pieces.timeless == NIL ? &timed->path
                                       : union_of(root, rel, scans, timed->path.pathkeys));
}

}  // namespace

void add_time_ordered_paths(PlannerInfo* root, RelOptInfo* rel) {
  if (root->query_pathkeys == NIL || rel->indexlist == NIL) return;
  auto* order = linitial_node(PathKey, root->query_pathkeys);
  const auto time = time_in_order(root, rel, order);
  if (!time || !bms_is_empty(rel->lateral_relids)) return;

  const Pieces pieces = pieces_of(root, rel, *time);
  if (pieces.timeless != NIL) {
    // A recheck after a concurrent update would get its row from each scan.
    if (root->rowMarks != NIL || root->parse->commandType != CMD_SELECT) return;
    // Only all of the index can show that no random UUID comes first.
    if (time->decoder->timeless == Timeless::anywhere && order->pk_nulls_first) return;
  }
  const ListCell* cell = nullptr;
  foreach (cell, rel->indexlist) {
    const auto* index = lfirst_node(IndexOptInfo, cell);
    if (index->relam != BTREE_AM_OID) continue;
    for (int position = 0; position < index->nkeycolumns; ++position) {
      if (index->indexkeys[position] == time->column->varattno &&
          index->opfamily[position] == btree_family(getBaseType(time->column->vartype))) {
        add_path_through(root, rel, index, position, pieces, order);
      }
    }
  }
}

}  // namespace snowid
