#include "pg/planner/time_filter.h"

#include "pg/planner/calendar.h"
#include "pg/planner/early_value.h"
#include "pg/support/catalog.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

constexpr Decoder kDecoders[] = {
    {snowid_snowflake_timestamp, "snowflake_min", "snowflake_max", tick_ms(kDefaultLayout.tick),
     Timeless::outside_layout},
    {snowid_ulid_timestamp, "ulid_min", "ulid_max", 1, Timeless::none},
    {snowid_uuidv7_timestamp, "uuidv7_min", "uuidv7_max", 1, Timeless::anywhere},
    {snowid_ksuid_timestamp, "ksuid_min", "ksuid_max", Ksuid::kTickMs, Timeless::none},
};

const char* unit_argument(const FuncExpr* call) {
  Node* unit = nth_node(call->args, 0);
  if (!IsA(unit, Const) || castNode(Const, unit)->constisnull) return nullptr;
  return known_unit(TextDatumGetCString(castNode(Const, unit)->constvalue));
}

// Follows casts, AT TIME ZONE and date_trunc down to a decoder.
std::optional<TimeFilter> match_reading(Node* expression) {
  if (!IsA(expression, FuncExpr)) return std::nullopt;
  if (const auto time = match_key_time(expression))
    return TimeFilter{*time, std::nullopt, 0, nullptr};

  const FuncExpr* call = castNode(FuncExpr, expression);
  const Oid function = call->funcid;
  const bool to_date = function == F_DATE_TIMESTAMPTZ || function == F_DATE_TIMESTAMP;
  const bool to_local =
      function == F_TIMESTAMP_TIMESTAMPTZ || function == F_TIMEZONE_TEXT_TIMESTAMPTZ;
  const bool cuts = function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ ||
                    function == F_DATE_TRUNC_TEXT_TIMESTAMP ||
                    function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT;
  if (!to_date && !to_local && !cuts) return std::nullopt;
  auto filter =
      match_reading(nth_node(call->args, cuts || function == F_TIMEZONE_TEXT_TIMESTAMPTZ ? 1 : 0));
  if (!filter) return std::nullopt;

  Calendar calendar = filter->calendar.value_or(Calendar{});
  if (calendar.unit != nullptr) {
    // The date of the start of a day, a month or the like, in the same zone.
    if (!to_date || !is_whole_days(calendar.unit) ||
        (!calendar.is_local && calendar.zone != nullptr))
      return std::nullopt;
  } else if (cuts || to_date) {
    calendar.unit = cuts ? unit_argument(call) : "day";
    if (calendar.unit == nullptr) return std::nullopt;
  }
  if (function == F_TIMEZONE_TEXT_TIMESTAMPTZ)
    calendar.zone = static_cast<Expr*>(linitial(call->args));
  if (function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT)
    calendar.zone = static_cast<Expr*>(lthird(call->args));
  calendar.is_local = call->funcresulttype != TIMESTAMPTZOID;
  filter->calendar = calendar;
  return filter;
}

Expr* text_constant(const char* value) {
  return &makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(value), false,
                    false)
              ->xpr;
}

Expr* instant_of(const TimeFilter& filter, Expr* value, bool just_before) {
  if (value == nullptr || (!just_before && exprType(as_node(value)) == TIMESTAMPTZOID))
    return value;
  return call_sibling(filter.call, "_snowid_instant",
                      list_make2(value, makeBoolConst(just_before, false)));
}

// To calendar.cpp an empty name means the session's zone. So where the query gives one, it gets a
// name that it does not know, and leaves all rows to the filter: coalesce(nullif(zone, ''), '?').
Expr* zone_argument(Expr* zone) {
  if (zone == nullptr) return text_constant("");
  Expr* unless_empty = make_opclause(TextEqualOperator, TEXTOID, false, zone, text_constant(""),
                                     DEFAULT_COLLATION_OID, C_COLLATION_OID);
  NodeSetTag(unless_empty, T_NullIfExpr);
  CoalesceExpr* name = makeNode(CoalesceExpr);
  name->coalescetype = TEXTOID;
  name->coalescecollid = DEFAULT_COLLATION_OID;
  name->args = list_make2(unless_empty, text_constant("?"));
  name->location = -1;
  return reinterpret_cast<Expr*>(eval_const_expressions(nullptr, as_node(name)));
}

// The arguments that the functions of calendar.cpp start with.
List* calendar_arguments(const TimeFilter& filter, const Calendar& calendar, Expr* value) {
  return list_make5(calendar.is_local ? value : instant_of(filter, value, false),
                    text_constant(calendar.unit != nullptr ? calendar.unit : "microsecond"),
                    zone_argument(calendar.zone), makeBoolConst(calendar.is_local, false),
                    makeConst(INT4OID, -1, InvalidOid, sizeof(int32),
                              Int32GetDatum(filter.strategy), false, true));
}

}  // namespace

const Decoder* find_decoder(Oid function) {
  if (function < FirstNormalObjectId || !OidIsValid(get_func_support(function))) return nullptr;
  const PGFunction address = c_function(function);
  for (const Decoder& decoder : kDecoders) {
    if (decoder.function == address) return &decoder;
  }
  return nullptr;
}

// The tests that need no catalog come first, since every query's conditions pass through here.
std::optional<KeyTime> match_key_time(Node* expression) {
  if (!IsA(expression, FuncExpr)) return std::nullopt;
  auto* call = castNode(FuncExpr, expression);
  if (call->funcresulttype != TIMESTAMPTZOID || call->args == NIL) return std::nullopt;
  const Var* column = column_in(nth_node(call->args, 0));
  const Decoder* decoder = column != nullptr ? find_decoder(call->funcid) : nullptr;
  if (decoder == nullptr) return std::nullopt;
  return KeyTime{decoder, call, column};
}

std::optional<TimeFilter> match_time_filter(PlannerInfo* root, Node* condition) {
  if (!IsA(condition, OpExpr)) return std::nullopt;
  const auto* comparison = castNode(OpExpr, condition);
  if (list_length(comparison->args) != 2) return std::nullopt;

  for (const int side : {0, 1}) {
    auto filter = match_reading(nth_node(comparison->args, side));
    if (!filter) continue;
    const int strategy = get_op_opfamily_strategy(comparison->opno, btree_family(TIMESTAMPTZOID));
    filter->strategy = side == 0 ? strategy : BTMaxStrategyNumber + 1 - strategy;
    filter->value = static_cast<Expr*>(list_nth(comparison->args, 1 - side));
    Node* settings =
        as_node(list_make2(filter->layout(), filter->calendar.value_or(Calendar{}).zone));
    if (strategy != InvalidStrategy &&
        is_fixed_for_scan(root, filter->column, as_node(list_make2(filter->value, settings))) &&
        cannot_fail(root, settings)) {
      return filter;
    }
  }
  return std::nullopt;
}

std::optional<TimeFilter> find_time_filter(PlannerInfo* root, Node* condition) {
  if (!is_andclause(condition) && !is_orclause(condition))
    return match_time_filter(root, condition);
  check_stack_depth();
  const ListCell* part = nullptr;
  foreach (part, castNode(BoolExpr, condition)->args) {
    if (const auto filter = find_time_filter(root, static_cast<Node*>(lfirst(part)))) return filter;
  }
  return std::nullopt;
}

Expr* time_bound(const TimeFilter& filter, Expr* value, Edge edge) {
  // Without the step back, "< midnight" would reach one tick into the next day's partition.
  if (!filter.calendar) return instant_of(filter, value, filter.strategy == BTLessStrategyNumber);
  return call_sibling(filter.call,
                      edge == Edge::lowest ? "_snowid_calendar_first" : "_snowid_calendar_last",
                      calendar_arguments(filter, *filter.calendar, value));
}

Expr* quick_test(const TimeFilter& filter) {
  if (!filter.calendar) return nullptr;
  return call_sibling(
      filter.call, "_snowid_calendar_holds",
      lappend(calendar_arguments(filter, *filter.calendar, filter.value), filter.call));
}

}  // namespace snowid
