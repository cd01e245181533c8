// Row estimates for time filters. Left alone, the planner multiplies a guess for the filter with
// an estimate for the key condition, though they say the same, and it cannot see inside a histogram
// bucket of a type wider than bigint. So we decode the key's statistics into times.
#include "pg/planner/time_estimate.h"

#include <cmath>

#include "pg/planner/key_conditions.h"
#include "pg/planner/time_filter.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

// The ticks that pass all filters on one key, first and last included.
struct Window {
  PGFunction decoder;
  MaybeDatum layout;
  double tick_us;
  double first = -HUGE_VAL;
  double last = HUGE_VAL;

  std::optional<double> tick_of(Datum key) const {
    const MaybeDatum time = call_nullable(decoder, key, layout);
    if (!time) return std::nullopt;
    return static_cast<double>(DatumGetTimestampTz(*time)) / tick_us;
  }

  double share_of(double from, double to) const {
    return std::max(std::min(to, last) - std::max(from, first) + 1, 0.0) / (to - from + 1);
  }
};

MaybeDatum estimated_value(PlannerInfo* root, Expr* expression) {
  if (expression == nullptr) return std::nullopt;
  Node* node = estimate_expression_value(root, reinterpret_cast<Node*>(expression));
  if (!IsA(node, Const) || castNode(Const, node)->constisnull) return std::nullopt;
  return castNode(Const, node)->constvalue;
}

std::optional<Window> open_window(PlannerInfo* root, const TimeFilter& filter) {
  const MaybeDatum layout = estimated_value(root, filter.layout());
  if (filter.layout() != nullptr && !layout) return std::nullopt;
  const int64_t tick = layout ? tick_ms(value_of<Layout>(*layout).tick) : filter.decoder->tick_ms;
  return Window{filter.decoder->function, layout, static_cast<double>(tick) * 1000};
}

std::optional<Window> narrow(PlannerInfo* root, Window window, const TimeFilter& filter) {
  for (const Edge edge : {Edge::lowest, Edge::highest}) {
    if (!filter.bounds(edge)) continue;
    const MaybeDatum instant = estimated_value(root, time_bound(filter, edge));
    if (!instant) return std::nullopt;
    const double tick = static_cast<double>(DatumGetTimestampTz(*instant)) / window.tick_us;
    const bool exclusive =
        filter.strategy == BTGreaterStrategyNumber && !filter.calendar && !filter.bins;
    if (edge == Edge::lowest)
      window.first = std::max(window.first, exclusive ? std::floor(tick) + 1 : std::ceil(tick));
    if (edge == Edge::highest) window.last = std::min(window.last, std::floor(tick));
  }
  return window;
}

// Takes in a bound that the query puts on the key itself, as keyset paging does.
bool narrow_by_key(PlannerInfo* root, Window& window, Expr* key, Node* condition) {
  if (!is_opclause(condition)) return false;
  const auto* comparison = castNode(OpExpr, condition);
  if (list_length(comparison->args) != 2 || !equal(linitial(comparison->args), key)) return false;
  auto* bound = static_cast<Expr*>(lsecond(comparison->args));
  const Oid type = exprType(reinterpret_cast<Node*>(key));
  const int strategy = get_op_opfamily_strategy(comparison->opno, btree_family(type));
  if (strategy == InvalidStrategy || strategy == BTEqualStrategyNumber) return false;
  if (exprType(reinterpret_cast<Node*>(bound)) != type) return false;

  const MaybeDatum value = estimated_value(root, bound);
  const auto tick = value ? window.tick_of(*value) : std::nullopt;
  if (!tick) return false;
  if (strategy > BTEqualStrategyNumber) window.first = std::max(window.first, *tick);
  if (strategy < BTEqualStrategyNumber) window.last = std::min(window.last, *tick);
  return true;
}

double share_of_rows(const VariableStatData& key, const Window& window, double planners_share) {
  HeapTuple statistics = key.statsTuple;
  double share = 0;
  double in_histogram = 1 - reinterpret_cast<Form_pg_statistic>(GETSTRUCT(statistics))->stanullfrac;
  AttStatsSlot slot;
  if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_MCV, InvalidOid,
                       ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS)) {
    for (int i = 0; i < slot.nvalues; ++i) {
      in_histogram -= slot.numbers[i];
      const auto tick = window.tick_of(slot.values[i]);
      if (tick) share += slot.numbers[i] * window.share_of(*tick, *tick);
    }
    free_attstatsslot(&slot);
  }
  if (get_attstatsslot(&slot, statistics, STATISTIC_KIND_HISTOGRAM, InvalidOid,
                       ATTSTATSSLOT_VALUES)) {
    const double per_bucket = in_histogram / std::max(slot.nvalues - 1, 1);
    double newest = -HUGE_VAL;
    std::optional<double> from;
    for (int i = 0; i < slot.nvalues; ++i) {
      const auto to = window.tick_of(slot.values[i]);
      if (from && to) share += per_bucket * window.share_of(*from, *to);
      newest = to.value_or(newest);
      from = to;
    }
    // For rows newer than the statistics, the planner has looked at the end of the index. Except
    // with a bigint its answer is a whole half bucket, and so a last resort.
    if ((key.vartype == INT8OID ? window.last : window.first) > newest) {
      share = std::max(share, std::min(planners_share, per_bucket));
    }
    free_attstatsslot(&slot);
  }
  return share;
}

double share_in_list(PlannerInfo* root, const VariableStatData& key, const Window& window,
                     const TimeFilter& filter, double planners_share) {
  const double for_each = planners_share / list_length(filter.list);
  double share = 0;
  const ListCell* value = nullptr;
  foreach (value, filter.list) {
    const auto part = narrow(root, window, filter.with_value(value));
    share += part ? share_of_rows(key, *part, for_each) : for_each;
  }
  return share;
}

// The conditions of a table are RestrictInfos, and those under an OR are bare.
Node* clause_of(const ListCell* cell) {
  auto* node = static_cast<Node*>(lfirst(cell));
  return IsA(node, RestrictInfo) ? as_node(castNode(RestrictInfo, node)->clause) : node;
}

// Takes the filters on the same key as `first`, and their key conditions, out of `conditions`.
// Returns the share of rows that pass them.
double take_filters(PlannerInfo* root, int relid, const TimeFilter& first, List*& conditions) {
  std::optional<Window> window = open_window(root, first);
  std::optional<TimeFilter> listed;
  List* filters = NIL;
  ListCell* cell = nullptr;
  foreach (cell, conditions) {
    const auto filter = match_time_filter(root, clause_of(cell));
    if (!filter || !equal(filter->call, first.call)) continue;
    if (filter->list != NIL) listed = filter;
    if (window && filter->list == NIL) window = narrow(root, *window, *filter);
    filters = lappend(filters, lfirst(cell));
    conditions = foreach_delete_current(conditions, cell);
  }

  VariableStatData key;
  examine_variable(root, as_node(first.key()), relid, &key);
  if (!HeapTupleIsValid(key.statsTuple)) window.reset();
  List* on_key = NIL;
  foreach (cell, conditions) {
    Node* condition = clause_of(cell);
    if (equal(bounded_key(condition), first.key()) ||
        (window && narrow_by_key(root, *window, first.key(), condition))) {
      on_key = lappend(on_key, lfirst(cell));
      conditions = foreach_delete_current(conditions, cell);
    }
  }

  double share =
      clauselist_selectivity(root, on_key != NIL ? on_key : filters, relid, JOIN_INNER, nullptr);
  if (window && listed) share = share_in_list(root, key, *window, *listed, share);
  if (window && !listed) share = share_of_rows(key, *window, share);
  ReleaseVariableStats(key);
  return std::clamp(share, 0.0, 1.0);
}

// Takes all that has a time filter out of `conditions`, and returns the share of rows that pass it.
double take_time_conditions(PlannerInfo* root, int relid, List*& conditions) {
  check_stack_depth();
  double share = 1;
  for (int i = 0; i < list_length(conditions);) {
    Node* condition = clause_of(list_nth_cell(conditions, i));
    const auto filter = is_andclause(condition) ? std::nullopt : find_time_filter(root, condition);
    if (!filter) {
      ++i;
    } else if (is_orclause(condition)) {
      double failing = 1;
      const ListCell* arm = nullptr;
      foreach (arm, castNode(BoolExpr, condition)->args) {
        List* parts = list_copy(make_ands_implicit(static_cast<Expr*>(lfirst(arm))));
        const double in_time = take_time_conditions(root, relid, parts);
        failing *= 1 - in_time * clauselist_selectivity(root, parts, relid, JOIN_INNER, nullptr);
      }
      share *= 1 - failing;
      conditions = list_delete_nth_cell(conditions, i);
    } else {
      share *= take_filters(root, relid, *filter, conditions);
      i = 0;
    }
  }
  return share;
}

// The children have been corrected already.
double rows_of_children(const PlannerInfo* root, const RelOptInfo* parent) {
  double rows = 0;
  const ListCell* cell = nullptr;
  foreach (cell, root->append_rel_list) {
    const auto* link = lfirst_node(AppendRelInfo, cell);
    const RelOptInfo* child = root->simple_rel_array[link->child_relid];
    if (link->parent_relid == parent->relid && child != nullptr) rows += child->rows;
  }
  return clamp_row_est(rows);
}

}  // namespace

bool has_time_filter(PlannerInfo* root, const RelOptInfo* rel) {
  const ListCell* cell = nullptr;
  foreach (cell, rel->baserestrictinfo) {
    if (find_time_filter(root, clause_of(cell))) return true;
  }
  return false;
}

// The scans' costs stand: they come from the conditions that each index uses, not from the rows.
void correct_row_estimate(PlannerInfo* root, RelOptInfo* rel, bool has_children) {
  if (has_children) {
    rel->rows = rows_of_children(root, rel);
    return;
  }

  const int relid = static_cast<int>(rel->relid);
  List* others = list_copy(rel->baserestrictinfo);
  const double in_time = rel->tuples * take_time_conditions(root, relid, others);
  const auto rows_passing = [&](List* conditions) {
    return clamp_row_est(in_time *
                         clauselist_selectivity(root, conditions, relid, JOIN_INNER, nullptr));
  };

  const double old_rows = rel->rows;
  rel->rows = rows_passing(others);
  ListCell* cell = nullptr;
  foreach (cell, rel->ppilist) {
    auto* joined = lfirst_node(ParamPathInfo, cell);
    joined->ppi_rows = rows_passing(list_concat_copy(joined->ppi_clauses, others));
  }
  foreach (cell, list_concat_copy(rel->pathlist, rel->partial_pathlist)) {
    auto* path = static_cast<Path*>(lfirst(cell));
    path->rows = path->param_info != nullptr ? path->param_info->ppi_rows
                                             : clamp_row_est(path->rows / old_rows * rel->rows);
  }
}

}  // namespace snowid
