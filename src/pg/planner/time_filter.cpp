// Adds to each time filter the condition on the key that it implies, for indexes and partitions.
// The filter stays, because the key's range also holds values that have no time (negative numbers,
// random UUIDs), and because an index or a partition key on the decoder needs it.
#include "pg/planner/time_filter.h"

#include "pg/planner/early_value.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {

namespace {

constexpr Decoder kDecoders[] = {
    {snowid_snowflake_timestamp, "snowflake_min", "snowflake_max", tick_ms(kDefaultLayout.tick)},
    {snowid_ulid_timestamp, "ulid_min", "ulid_max", 1},
    {snowid_uuidv7_timestamp, "uuidv7_min", "uuidv7_max", 1},
    {snowid_ksuid_timestamp, "ksuid_min", "ksuid_max", Ksuid::kTickMs},
};

// The tests that need no catalog come first, since every query's conditions pass through here.
const Decoder* match_decoder(Node* node, const RelOptInfo* rel) {
  if (!IsA(node, FuncExpr)) return nullptr;
  const auto* call = castNode(FuncExpr, node);
  if (call->funcresulttype != TIMESTAMPTZOID || call->funcid < FirstNormalObjectId ||
      call->args == NIL) {
    return nullptr;
  }
  Node* key = static_cast<Node*>(linitial(call->args));
  while (IsA(key, RelabelType)) key = as_node(castNode(RelabelType, key)->arg);
  if (!IsA(key, Var) || static_cast<Index>(castNode(Var, key)->varno) != rel->relid) return nullptr;
  return find_decoder(call->funcid);
}

// Whether an index scan of `rel` can compute the expression once, with the same result.
bool is_fixed_for_scan(PlannerInfo* root, const RelOptInfo* rel, Expr* expression) {
  Node* node = as_node(expression);
  return !contain_volatile_functions(node) && !contain_subplans(node) &&
         !bms_is_member(static_cast<int>(rel->relid), pull_varnos(root, node));
}

// Calls the function of that exact signature in the decoder's schema, whatever the search path.
// Null if it is not to be had, or if an argument is null.
Expr* call_sibling(const TimeFilter& filter, const char* name, List* arguments) {
  Oid types[4];
  for (int i = 0; i < list_length(arguments); ++i) {
    if (nth_node(arguments, i) == nullptr) return nullptr;
    types[i] = getBaseType(exprType(nth_node(arguments, i)));
  }
  arguments = static_cast<List*>(copyObjectImpl(arguments));
  const Oid function =
      GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
                      PointerGetDatum(buildoidvector(types, list_length(arguments))),
                      ObjectIdGetDatum(get_func_namespace(filter.call->funcid)));
  if (!OidIsValid(function) || !may_execute(function)) return nullptr;
  return &makeFuncExpr(function, get_func_rettype(function), arguments, InvalidOid, InvalidOid,
                       COERCE_EXPLICIT_CALL)
              ->xpr;
}

// A value that may be computed early, and is `value` or lies beyond it toward `edge`. Null if there
// is none.
Expr* early_value(PlannerInfo* root, const TimeFilter& filter, Expr* value, Edge edge) {
  if (cannot_fail(root, as_node(value)) || (!filter.gated && is_closed(as_node(value))))
    return value;
  const auto shift = match_shift(as_node(value));
  if (!shift || !cannot_fail(root, as_node(list_make2(shift->interval, shift->times))))
    return nullptr;
  const Datum infinity = TimestampTzGetDatum(edge == Edge::lowest ? DT_NOBEGIN : DT_NOEND);
  Const* otherwise =
      makeConst(TIMESTAMPTZOID, -1, InvalidOid, sizeof(TimestampTz), infinity, false, true);
  return call_sibling(filter, "snowid_shift",
                      list_make4(early_value(root, filter, shift->time, edge), shift->interval,
                                 shift->times, otherwise));
}

bool has_gate(const List* conditions) {
  const ListCell* condition = nullptr;
  foreach (condition, conditions) {
    if (!contain_var_clause(static_cast<Node*>(lfirst(condition)))) return true;
  }
  return false;
}

// Only a list's own members count: each of them must be true, even in an outer join's ON.
List* with_key_conditions(PlannerInfo* root, const RelOptInfo* rel, List* conditions) {
  for (int i = 0, count = list_length(conditions); i < count; ++i) {
    auto filter = match_time_filter(root, rel, nth_node(conditions, i));
    if (!filter) continue;
    filter->gated = has_gate(conditions);
    conditions = list_concat_unique(conditions, key_conditions(root, *filter));
  }
  return conditions;
}

void add_in_join_tree(PlannerInfo* root, const RelOptInfo* rel, Node* tree) {
  check_stack_depth();
  Node** conditions = nullptr;
  if (IsA(tree, FromExpr)) {
    FromExpr* from = castNode(FromExpr, tree);
    ListCell* cell = nullptr;
    foreach (cell, from->fromlist) add_in_join_tree(root, rel, static_cast<Node*>(lfirst(cell)));
    conditions = &from->quals;
  } else if (IsA(tree, JoinExpr)) {
    JoinExpr* join = castNode(JoinExpr, tree);
    add_in_join_tree(root, rel, join->larg);
    add_in_join_tree(root, rel, join->rarg);
    // A merged full join takes no extra condition, and no index could use one.
    if (join->jointype != JOIN_FULL) conditions = &join->quals;
  }
  if (conditions != nullptr && *conditions != nullptr && IsA(*conditions, List)) {
    *conditions = as_node(with_key_conditions(root, rel, castNode(List, *conditions)));
  }
}

Datum instant_datum(FunctionCallInfo fcinfo, TimestampTz time) {
  const bool just_before = PG_GETARG_BOOL(1) && !TIMESTAMP_NOT_FINITE(time) && time > MIN_TIMESTAMP;
  PG_RETURN_TIMESTAMPTZ(just_before ? time - 1 : time);
}

}  // namespace

SQL_FUNCTION(snowid_timestamptz_instant) { return instant_datum(fcinfo, PG_GETARG_TIMESTAMPTZ(0)); }

// A comparison never fails on a value beyond timestamptz, so these two give an infinity for one.
SQL_FUNCTION(snowid_timestamp_instant) {
  int overflow = 0;
  return instant_datum(fcinfo,
                       timestamp2timestamptz_opt_overflow(PG_GETARG_TIMESTAMP(0), &overflow));
}

SQL_FUNCTION(snowid_date_instant) {
  int overflow = 0;
  return instant_datum(fcinfo, date2timestamptz_opt_overflow(PG_GETARG_DATEADT(0), &overflow));
}

const Decoder* find_decoder(Oid function) {
  if (function < FirstNormalObjectId || !OidIsValid(get_func_support(function))) return nullptr;
  const PGFunction address = c_function(function);
  for (const Decoder& decoder : kDecoders) {
    if (decoder.function == address) return &decoder;
  }
  return nullptr;
}

std::optional<TimeFilter> match_time_filter(PlannerInfo* root, const RelOptInfo* rel,
                                            Node* condition) {
  if (!IsA(condition, OpExpr)) return std::nullopt;
  const auto* comparison = castNode(OpExpr, condition);
  if (list_length(comparison->args) != 2) return std::nullopt;

  for (const int side : {0, 1}) {
    auto* operand = static_cast<Node*>(list_nth(comparison->args, side));
    const Decoder* decoder = match_decoder(operand, rel);
    if (decoder == nullptr) continue;
    const int strategy = get_op_opfamily_strategy(comparison->opno, btree_family(TIMESTAMPTZOID));
    const TimeFilter filter{decoder, castNode(FuncExpr, operand),
                            side == 0 ? strategy : BTMaxStrategyNumber + 1 - strategy,
                            static_cast<Expr*>(list_nth(comparison->args, 1 - side))};
    if (strategy != InvalidStrategy && is_fixed_for_scan(root, rel, filter.value) &&
        is_fixed_for_scan(root, rel, filter.layout()) &&
        cannot_fail(root, as_node(filter.layout()))) {
      return filter;
    }
  }
  return std::nullopt;
}

// Without the step back, "< midnight" would reach one tick into the next day's partition.
Expr* filter_instant(const TimeFilter& filter, Expr* value) {
  const bool just_before = filter.strategy == BTLessStrategyNumber;
  if (value == nullptr || (!just_before && exprType(as_node(value)) == TIMESTAMPTZOID))
    return value;
  return call_sibling(filter, "snowid_instant",
                      list_make2(value, makeBoolConst(just_before, false)));
}

List* key_conditions(PlannerInfo* root, const TimeFilter& filter) {
  const Oid key_type = getBaseType(exprType(as_node(filter.key())));
  List* conditions = NIL;
  for (const Edge edge : {Edge::lowest, Edge::highest}) {
    if (!filter.bounds(edge)) continue;
    const bool lowest = edge == Edge::lowest;
    List* arguments =
        list_make1(filter_instant(filter, early_value(root, filter, filter.value, edge)));
    if (filter.layout() != nullptr) arguments = lappend(arguments, filter.layout());
    Expr* bound = call_sibling(filter, lowest ? filter.decoder->min_name : filter.decoder->max_name,
                               arguments);
    if (bound == nullptr) continue;
    // From ulid to uuid, for a ULID in a uuid column; folding drops it in every other case. It is
    // explicit so that postgres_fdw sends it.
    bound = &makeRelabelType(bound, key_type, -1, InvalidOid, COERCE_EXPLICIT_CAST)->xpr;
    const Oid comparison =
        btree_operator(key_type, lowest ? BTGreaterEqualStrategyNumber : BTLessEqualStrategyNumber);
    Expr* condition =
        make_opclause(comparison, BOOLOID, false, static_cast<Expr*>(copyObjectImpl(filter.key())),
                      bound, InvalidOid, InvalidOid);
    conditions = lappend(conditions, eval_const_expressions(root, as_node(condition)));
  }
  return conditions;
}

void add_key_conditions(PlannerInfo* root, const RelOptInfo* rel) {
  if (root->parse->jointree == nullptr) return;  // CREATE INDEX and CLUSTER plan without one
  add_in_join_tree(root, rel, as_node(root->parse->jointree));
  ListCell* policy = nullptr;
  foreach (policy, root->simple_rte_array[rel->relid]->securityQuals) {
    lfirst(policy) = with_key_conditions(root, rel, static_cast<List*>(lfirst(policy)));
  }
}

}  // namespace snowid
