// Follows a value back to the table columns that it comes from.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// The query that an expression stands in, and then those around it.
using Scope = List*;

inline Scope inside(Scope outer, Node* query) { return lcons(query, list_copy(outer)); }

struct Source {
  Oid relation;
  AttrNumber column;

  bool operator==(const Source&) const = default;
};

// A list of Source.
List* sources_of(Node* value, Scope scope);

}  // namespace snowid
