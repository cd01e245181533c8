// A time filter compares the time in a key with a value, perhaps as a calendar shows it:
// decoder(key) >= value, or decoder(key)::date = value. It may also test the time against a list or
// a range. The rewrite and the estimate share this matcher.
#pragma once

#include "core/time_range.h"
#include "pg/support/postgres_api.h"

namespace snowid {

// Which values of the key's type have no time.
enum class Timeless : uint8_t { none, outside_layout, anywhere };

struct Decoder {
  PGFunction function;
  const char* min_name;
  const char* max_name;
  int64_t tick_ms;  // where no layout is given
  Timeless timeless;
};

const Decoder* find_decoder(Oid function);

// A decoder that is applied to a column.
struct KeyTime {
  const Decoder* decoder;
  FuncExpr* call;
  const Var* column;

  Expr* key() const { return static_cast<Expr*>(linitial(call->args)); }
  Expr* layout() const {
    return list_length(call->args) > 1 ? static_cast<Expr*>(lsecond(call->args)) : nullptr;
  }
};

std::optional<KeyTime> match_key_time(Node* expression);

// What is done to the time before it is compared.
struct Calendar {
  const char* unit = nullptr;  // it is cut down to this
  Expr* zone = nullptr;        // null for the session's
  bool is_local = false;       // the result is a date or a timestamp, not an instant
};

// Or else, date_bin.
struct Bins {
  Expr* stride;
  Expr* origin;
};

// The end of a range, which starts at the filter's value.
struct RangeEnd {
  Expr* high;
  Expr* is_included;
};

struct TimeFilter : KeyTime {
  std::optional<Calendar> calendar;
  std::optional<Bins> bins;
  int strategy;  // with the decoder on the left; "equal" for a list or a range
  Expr* value;
  std::optional<RangeEnd> range;
  List* list;  // the values of IN, of which `value` is the array

  // The comparison with one value of the list.
  TimeFilter with_value(const ListCell* cell) const {
    TimeFilter one = *this;
    one.value = static_cast<Expr*>(lfirst(cell));
    one.list = NIL;
    return one;
  }

  bool bounds(Edge edge) const {
    return edge == Edge::lowest ? strategy >= BTEqualStrategyNumber
                                : strategy <= BTEqualStrategyNumber;
  }
};

std::optional<TimeFilter> match_time_filter(PlannerInfo* root, Node* condition);

// The first filter in a tree of AND and OR.
std::optional<TimeFilter> find_time_filter(PlannerInfo* root, Node* condition);

// The earliest or latest time that can pass a filter that has no list. Null if not to be had.
Expr* time_bound(const TimeFilter& filter, Edge edge);

// True only for rows that pass a calendar filter, and for nearly all of them, at less cost.
Expr* quick_test(const TimeFilter& filter);

}  // namespace snowid
