// Adds to each time filter and each look-up the condition on the key that it implies,
// for indexes and partitions. The filter stays, because the key's range also holds values that have
// no time (negative numbers, random UUIDs), and because an index or a partition key on the decoder
// needs it.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Before the query's conditions are handed out to its tables.
void add_key_conditions(PlannerInfo* root, const RelOptInfo* rel);

// Before a branch of a UNION ALL gets the conditions from outside.
void add_key_conditions_to_branch(PlannerInfo* root, const RelOptInfo* branch);

// For a condition that a time filter has added, the key that it bounds. Null for any other.
Node* bounded_key(Node* condition);

// Once a table's paths stand: adds those for the comparisons with strings that are still as they
// were written. The planner asks about one with an array so late that only then is the library
// loaded.
void add_late_lookups(PlannerInfo* root, RelOptInfo* rel);

// Once a table's paths stand: makes its filters cheaper for each row.
void streamline_filters(PlannerInfo* root, RelOptInfo* rel);

}  // namespace snowid
