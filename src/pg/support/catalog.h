// Look-ups in the catalog, and the entry points that other code must recognize there.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

extern "C" {
PGDLLEXPORT Datum snowid_snowflake_in(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_nextval(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_generate_reported(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_decode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_min(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_max(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_advance(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_snowflake_settled(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_settled(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_settled(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_encode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_shortid_decode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_flake_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ulid_to_uuid(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv7_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_uuidv6_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_generate_at(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_ksuid_timestamp(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_publicid_encode(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_publicid_encode_uuid(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_publicid_aliases(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_publicid_secret_out(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_typeid_generate(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_typeid_format(PG_FUNCTION_ARGS);
PGDLLEXPORT Datum snowid_planner_support(PG_FUNCTION_ARGS);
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

inline Const* integer_constant(int32 value) {
  return makeConst(INT4OID, -1, InvalidOid, sizeof value, Int32GetDatum(value), false, true);
}

struct CatalogKey {
  AttrNumber column;
  Datum value;
  RegProcedure equality = F_OIDEQ;
};

// Copies of the rows that match up to two keys, as of now and whatever the transaction's snapshot.
List* catalog_rows(Oid catalog, Oid index, std::initializer_list<CatalogKey> wanted);
inline HeapTuple first_row(const List* rows) {
  return rows == NIL ? nullptr : static_cast<HeapTuple>(linitial(rows));
}

// For a column that is never NULL.
Datum catalog_value(Oid catalog, HeapTuple row, AttrNumber column);

// Of a row of pg_attrdef.
Node* default_expression(HeapTuple row);

// The type of that name in a function's schema, if there is one.
inline Oid type_beside(Oid function, const char* name) {
  return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
                         ObjectIdGetDatum(get_func_namespace(function)));
}

Oid owner_of(Oid relation);
void require_owner(Oid relation);

// Calls the function of that name in the schema of another call, whatever the search path. Null if
// it is not to be had, or if an argument is null. That goes by the role: the plan must say so.
Expr* call_sibling(const FuncExpr* sibling, const char* name, List* arguments);

// The column that an expression is, perhaps as another type with the same bytes; or null.
inline const Var* column_in(Node* expression) {
  while (IsA(expression, RelabelType)) expression = as_node(castNode(RelabelType, expression)->arg);
  return IsA(expression, Var) ? castNode(Var, expression) : nullptr;
}

inline Expr* any_of(List* conditions) {
  return list_length(conditions) == 1 ? static_cast<Expr*>(linitial(conditions))
                                      : make_orclause(conditions);
}

inline Oid btree_family(Oid type) {
  return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

inline Oid btree_operator(Oid type, int16 strategy) {
  return get_opfamily_member(btree_family(type), type, type, strategy);
}

}  // namespace snowid
