#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// Lets the planner read min() and max() of a snowflake column from its index.
void sort_snowflake_as_bigint(Query* query);

}  // namespace snowid
