// A time filter compares the time in a key with a value: decoder(key) >= value.
#pragma once

#include "core/time_range.h"
#include "pg/support/postgres_api.h"

namespace snowid {

struct Decoder {
  PGFunction function;
  const char* min_name;
  const char* max_name;
  int64_t tick_ms;  // where no layout is given
};

const Decoder* find_decoder(Oid function);

struct TimeFilter {
  const Decoder* decoder;
  FuncExpr* call;
  int strategy;  // with the decoder on the left
  Expr* value;
  // Another condition may switch the scan off, as when a cached plan meets a setting that is unset.
  bool gated = false;

  Expr* key() const { return static_cast<Expr*>(linitial(call->args)); }
  Expr* layout() const {
    return list_length(call->args) > 1 ? static_cast<Expr*>(lsecond(call->args)) : nullptr;
  }
  bool bounds(Edge edge) const {
    return edge == Edge::lowest ? strategy >= BTEqualStrategyNumber
                                : strategy <= BTEqualStrategyNumber;
  }
};

std::optional<TimeFilter> match_time_filter(PlannerInfo* root, const RelOptInfo* rel,
                                            Node* condition);

// A value of the filter as a timestamptz; for "<", the microsecond before it. Null if not to be
// had.
Expr* filter_instant(const TimeFilter& filter, Expr* value);

// The conditions on the key that hold wherever the filter does.
List* key_conditions(PlannerInfo* root, const TimeFilter& filter);

void add_key_conditions(PlannerInfo* root, const RelOptInfo* rel);
void correct_row_estimate(PlannerInfo* root, RelOptInfo* rel, const RangeTblEntry* entry);

}  // namespace snowid
