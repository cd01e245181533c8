// Which IDs a column holds, from the expression tree of its default. Adoption, partitions, the
// checks and the planner all ask here.
#pragma once

#include "pg/support/datums.h"

namespace snowid {

struct KeyGenerator {
  const char* format;
  std::optional<Layout> layout;  // for Snowflakes and short IDs, where it is a constant
};

// From the column's default, or else its domain's, or else that of the partition's parent.
std::optional<KeyGenerator> generator_of(Oid relation, AttrNumber column);

// Whether something else is known to make its values: an identity, or a default that calls a
// volatile function in C, such as nextval(). A user's own function may well call ours.
bool has_other_generator(Oid relation, AttrNumber column);

// The operands that an expression hands on as they are, such as those of a cast or of COALESCE.
List* handed_on(Node* expression);

}  // namespace snowid
