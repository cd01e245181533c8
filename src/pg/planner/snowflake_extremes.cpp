// min() and max() of the type snowflake.
//
// The planner reads an aggregate from an index if the aggregate's sort operator is the index's.
// That operator must take the aggregate's own type, yet snowflake uses bigint's indexes. So the
// aggregates name stand-in operators, and a planner hook swaps in bigint's.
//
// The hook must be in place on a backend's first query, and the one thing of ours that the planner
// calls in time is the input function, for an initial state. So the state starts as kNoRows rather
// than NULL, and NULL stands for the value kNoRows.
#include "pg/planner/snowflake_extremes.h"

#include "core/time_range.h"
#include "pg/support/catalog.h"

namespace snowid {

namespace {

constexpr int64_t kNoRows = INT64_MIN;
using Extreme = std::optional<int64_t>;

Extreme value_argument(FunctionCallInfo fcinfo, int index) {
  return PG_ARGISNULL(index) ? Extreme{} : PG_GETARG_INT64(index);
}

// Its own inverse: from a state to its value, and back.
Extreme swap_null(Extreme value) {
  if (!value) return kNoRows;
  return *value == kNoRows ? Extreme{} : value;
}

Extreme state_argument(FunctionCallInfo fcinfo, int index) {
  return swap_null(value_argument(fcinfo, index));
}

Datum return_value(FunctionCallInfo fcinfo, Extreme value) {
  if (!value) PG_RETURN_NULL();
  PG_RETURN_INT64(*value);
}

Datum keep(FunctionCallInfo fcinfo, Edge edge, Extreme other) {
  const Extreme kept = state_argument(fcinfo, 0);
  const bool better = other && (!kept || (edge == Edge::lowest ? *other < *kept : *other > *kept));
  return return_value(fcinfo, swap_null(better ? other : kept));
}

}  // namespace

SQL_FUNCTION(snowid_snowflake_min_step) {
  return keep(fcinfo, Edge::lowest, value_argument(fcinfo, 1));
}
SQL_FUNCTION(snowid_snowflake_max_step) {
  return keep(fcinfo, Edge::highest, value_argument(fcinfo, 1));
}
SQL_FUNCTION(snowid_snowflake_min_combine) {
  return keep(fcinfo, Edge::lowest, state_argument(fcinfo, 1));
}
SQL_FUNCTION(snowid_snowflake_max_combine) {
  return keep(fcinfo, Edge::highest, state_argument(fcinfo, 1));
}
SQL_FUNCTION(snowid_snowflake_extreme) { return return_value(fcinfo, state_argument(fcinfo, 0)); }

// The planner tries "SELECT id ... ORDER BY id USING sort_operator LIMIT 1" for the aggregate.
void sort_snowflake_as_bigint(Query* query) {
  if (list_length(query->sortClause) != 1 || query->limitCount == nullptr) return;
  if (query->groupClause != NIL || query->distinctClause != NIL) return;
  auto* sort = linitial_node(SortGroupClause, query->sortClause);
  if (sort->sortop < FirstNormalObjectId) return;

  Oid type = InvalidOid;
  Oid input_function = InvalidOid;
  Oid unused = InvalidOid;
  op_input_types(sort->sortop, &type, &unused);
  getTypeInputInfo(type, &input_function, &unused);
  if (c_function(input_function) != snowid_snowflake_in) return;

  const PGFunction comparison = c_function(get_opcode(sort->sortop));
  if (comparison != int8lt && comparison != int8gt) return;
  sort->sortop = btree_operator(
      INT8OID, comparison == int8lt ? BTLessStrategyNumber : BTGreaterStrategyNumber);
  sort->eqop = btree_operator(INT8OID, BTEqualStrategyNumber);
}

}  // namespace snowid
