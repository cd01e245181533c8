// Look-ups in the catalog, and the entry points that other code must recognize there.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

extern "C" {
PGDLLEXPORT Datum snowid_snowflake_in(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_nextval(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_decode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_min(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_max(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_encode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_decode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_flake_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv6_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_typeid_generate(PG_FUNCTION_ARGS);
}

template <class Value>
Node* as_node(Value* value) {
  return reinterpret_cast<Node*>(value);
}

// Our functions are known by their addresses, which hold in any schema and under any name.
inline PGFunction c_function(Oid function) {
  if (function < FirstNormalObjectId) return nullptr;
  FmgrInfo info;
  fmgr_info(function, &info);
  return info.fn_addr;
}

inline Node* nth_node(const List* list, int index) {
  return static_cast<Node*>(list_nth(list, index));
}

inline Oid btree_family(Oid type) {
  return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

inline Oid btree_operator(Oid type, int16 strategy) {
  return get_opfamily_member(btree_family(type), type, type, strategy);
}

}  // namespace snowid
