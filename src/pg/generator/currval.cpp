#include "pg/generator/currval.h"

#include "pg/support/postgres_api.h"

namespace snowid {
namespace {

constexpr int64_t kNoIdYet = -1;

ProcessUtility_hook_type next_utility_hook;

bool discards_sequences(Node* statement) {
  if (!IsA(statement, DiscardStmt)) return false;
  const DiscardMode target = castNode(DiscardStmt, statement)->target;
  return target == DISCARD_ALL || target == DISCARD_SEQUENCES;
}

}  // namespace

int64_t last_snowflake = kNoIdYet;

void install_discard_hook() {
  next_utility_hook =
      ProcessUtility_hook != nullptr ? ProcessUtility_hook : standard_ProcessUtility;
  ProcessUtility_hook = [](PlannedStmt* plan, auto... others) {
    const bool discards = discards_sequences(plan->utilityStmt);
    next_utility_hook(plan, others...);
    if (discards) last_snowflake = kNoIdYet;
  };
}

SQL_FUNCTION(snowid_snowflake_currval) {
  if (last_snowflake == kNoIdYet) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("snowflake_currval is not yet defined in this session"),
            errhint("Call snowflake_nextval() first, or use INSERT ... RETURNING."));
  }
  PG_RETURN_INT64(last_snowflake);
}

}  // namespace snowid
