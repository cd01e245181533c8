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

// Each value of a list costs the planner a scan of its own, and a row a quick test of its own.
constexpr int kLongestList = 400;
constexpr int kLongestQuickList = 8;

Expr* nth_expression(const List* list, int index) {
  return static_cast<Expr*>(list_nth(list, index));
}

const char* unit_argument(const FuncExpr* call) {
  Node* unit = nth_node(call->args, 0);
  if (!IsA(unit, Const) || castNode(Const, unit)->constisnull) return nullptr;
  return known_unit(TextDatumGetCString(castNode(Const, unit)->constvalue));
}

// Follows casts, AT TIME ZONE and date_trunc down to a decoder, or else date_bin.
std::optional<TimeFilter> match_reading(Node* expression) {
  if (!IsA(expression, FuncExpr)) return std::nullopt;
  if (const auto time = match_key_time(expression)) return TimeFilter{*time};

  const FuncExpr* call = castNode(FuncExpr, expression);
  const Oid function = call->funcid;
  if (function == F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ) {
    const auto time = match_key_time(nth_node(call->args, 1));
    if (!time) return std::nullopt;
    return TimeFilter{*time, std::nullopt,
                      Bins{nth_expression(call->args, 0), nth_expression(call->args, 2)}};
  }
  const bool to_date = function == F_DATE_TIMESTAMPTZ || function == F_DATE_TIMESTAMP;
  const bool to_local =
      function == F_TIMESTAMP_TIMESTAMPTZ || function == F_TIMEZONE_TEXT_TIMESTAMPTZ;
  const bool cuts = function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ ||
                    function == F_DATE_TRUNC_TEXT_TIMESTAMP ||
                    function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT;
  if (!to_date && !to_local && !cuts) return std::nullopt;
  auto filter =
      match_reading(nth_node(call->args, cuts || function == F_TIMEZONE_TEXT_TIMESTAMPTZ ? 1 : 0));
  if (!filter || filter->bins) return std::nullopt;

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

int strategy_of(Oid opno) { return get_op_opfamily_strategy(opno, btree_family(TIMESTAMPTZOID)); }

// A constructor can fail, so its arguments are taken in its place.
void take_range(TimeFilter& filter, Expr* range) {
  const FuncExpr* call = IsA(range, FuncExpr) ? castNode(FuncExpr, range) : nullptr;
  std::string_view ends;
  if (call != nullptr && call->funcid == F_TSTZRANGE_TIMESTAMPTZ_TIMESTAMPTZ) ends = "[)";
  if (call != nullptr && call->funcid == F_TSTZRANGE_TIMESTAMPTZ_TIMESTAMPTZ_TEXT &&
      IsA(lthird(call->args), Const) && !lthird_node(Const, call->args)->constisnull)
    ends = TextDatumGetCString(lthird_node(Const, call->args)->constvalue);

  filter.strategy = BTEqualStrategyNumber;
  if (ends == "[)" || ends == "[]" || ends == "()" || ends == "(]") {
    filter.value = nth_expression(call->args, 0);
    filter.range = {nth_expression(call->args, 1),
                    reinterpret_cast<Expr*>(makeBoolConst(ends[1] == ']', false))};
    return;
  }
  const auto part = [&](Oid function, Oid type) {
    return &makeFuncExpr(function, type, list_make1(range), InvalidOid, InvalidOid,
                         COERCE_EXPLICIT_CALL)
                ->xpr;
  };
  filter.value = part(F_LOWER_ANYRANGE, TIMESTAMPTZOID);
  filter.range = {part(F_UPPER_ANYRANGE, TIMESTAMPTZOID), part(F_UPPER_INC_ANYRANGE, BOOLOID)};
}

std::optional<TimeFilter> match_comparison(const OpExpr* comparison, int side) {
  auto filter = match_reading(nth_node(comparison->args, side));
  if (!filter) return std::nullopt;
  filter->value = nth_expression(comparison->args, 1 - side);
  if (comparison->opno == (side == 0 ? OID_RANGE_ELEM_CONTAINED_OP : OID_RANGE_CONTAINS_ELEM_OP)) {
    if (filter->calendar || filter->bins || exprType(as_node(filter->value)) != TSTZRANGEOID)
      return std::nullopt;
    take_range(*filter, filter->value);
    return filter;
  }
  const int strategy = strategy_of(comparison->opno);
  if (strategy == InvalidStrategy) return std::nullopt;
  filter->strategy = side == 0 ? strategy : BTMaxStrategyNumber + 1 - strategy;
  return filter;
}

// Empty unless the query spells them out.
List* elements_of(Node* array) {
  if (IsA(array, ArrayExpr))
    return castNode(ArrayExpr, array)->multidims ? NIL : castNode(ArrayExpr, array)->elements;
  if (!IsA(array, Const) || castNode(Const, array)->constisnull) return NIL;
  ArrayType* values = DatumGetArrayTypeP(castNode(Const, array)->constvalue);
  const Oid type = ARR_ELEMTYPE(values);
  ArrayIterator each = array_create_iterator(values, 0, nullptr);
  List* elements = NIL;
  Datum value = 0;
  for (bool is_null = false;
       list_length(elements) <= kLongestList && array_iterate(each, &value, &is_null);) {
    if (is_null) continue;
    elements =
        lappend(elements, makeConst(type, -1, InvalidOid, get_typlen(type), value, false, true));
  }
  return elements;
}

std::optional<TimeFilter> match_list(const ScalarArrayOpExpr* test) {
  auto filter = match_reading(nth_node(test->args, 0));
  if (!filter || !test->useOr || strategy_of(test->opno) != BTEqualStrategyNumber)
    return std::nullopt;
  filter->strategy = BTEqualStrategyNumber;
  filter->value = nth_expression(test->args, 1);
  filter->list = elements_of(as_node(filter->value));
  return filter->list != NIL && list_length(filter->list) <= kLongestList ? filter : std::nullopt;
}

// Whether all but the key stays the same throughout a scan.
bool is_fixed(PlannerInfo* root, const TimeFilter& filter) {
  const Bins bins = filter.bins.value_or(Bins{});
  Node* settings = as_node(list_make4(filter.layout(), filter.calendar.value_or(Calendar{}).zone,
                                      bins.stride, bins.origin));
  Node* all = as_node(list_make3(filter.value, filter.range.value_or(RangeEnd{}).high, settings));
  return is_fixed_for_scan(root, filter.column, all) && cannot_fail(root, settings);
}

Expr* text_constant(const char* value) {
  return &makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(value), false,
                    false)
              ->xpr;
}

Expr* instant_of(const TimeFilter& filter, bool just_before) {
  Expr* value = filter.value;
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
List* calendar_arguments(const TimeFilter& filter, const Calendar& calendar) {
  return list_make5(calendar.is_local ? filter.value : instant_of(filter, false),
                    text_constant(calendar.unit != nullptr ? calendar.unit : "microsecond"),
                    zone_argument(calendar.zone), makeBoolConst(calendar.is_local, false),
                    integer_constant(filter.strategy));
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
  if (IsA(condition, ScalarArrayOpExpr)) {
    const auto filter = match_list(castNode(ScalarArrayOpExpr, condition));
    return filter && is_fixed(root, *filter) ? filter : std::nullopt;
  }
  if (!IsA(condition, OpExpr) || list_length(castNode(OpExpr, condition)->args) != 2)
    return std::nullopt;
  for (const int side : {0, 1}) {
    const auto filter = match_comparison(castNode(OpExpr, condition), side);
    if (filter && is_fixed(root, *filter)) return filter;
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

Expr* time_bound(const TimeFilter& filter, Edge edge) {
  const auto edge_of = [&](const char* kind, List* arguments) {
    const char* name = psprintf("_snowid_%s_%s", kind, edge == Edge::lowest ? "first" : "last");
    return call_sibling(filter.call, name, arguments);
  };
  if (filter.calendar) return edge_of("calendar", calendar_arguments(filter, *filter.calendar));
  if (filter.range)
    return edge_of("range",
                   list_make3(filter.value, filter.range->high, filter.range->is_included));
  if (filter.bins) {
    return edge_of("bin", list_make4(instant_of(filter, false), filter.bins->stride,
                                     filter.bins->origin, integer_constant(filter.strategy)));
  }
  // Without the step back, "< midnight" would reach one tick into the next day's partition.
  return instant_of(filter, filter.strategy == BTLessStrategyNumber);
}

Expr* quick_test(const TimeFilter& filter) {
  if (!filter.calendar || list_length(filter.list) > kLongestQuickList) return nullptr;
  if (filter.list == NIL) {
    return call_sibling(filter.call, "_snowid_calendar_holds",
                        lappend(calendar_arguments(filter, *filter.calendar), filter.call));
  }
  List* tests = NIL;
  const ListCell* value = nullptr;
  foreach (value, filter.list) tests = lappend(tests, quick_test(filter.with_value(value)));
  return list_member_ptr(tests, nullptr) ? nullptr : any_of(tests);
}

}  // namespace snowid
