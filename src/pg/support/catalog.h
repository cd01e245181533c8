// Look-ups in the catalog, and the entry points that other code must recognize there.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

extern "C" {
PGDLLEXPORT Datum snowid_snowflake_in(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_timestamp(PG_FUNCTION_ARGS);
}

template <class Value>
Node* as_node(Value* value) {
  return reinterpret_cast<Node*>(value);
}

// Our functions are known by their addresses, which hold in any schema and under any name.
inline PGFunction c_function(Oid function) {
  FmgrInfo info;
  fmgr_info(function, &info);
  return info.fn_addr;
}

inline Oid btree_family(Oid type) {
  return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

inline Oid btree_operator(Oid type, int16 strategy) {
  return get_opfamily_member(btree_family(type), type, type, strategy);
}

}  // namespace snowid
