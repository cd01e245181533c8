// BRIN support for ulid and ksuid.
#include "pg/support/datums.h"

namespace snowid {
namespace {

// BRIN gives the lower value first.
Datum distance(FunctionCallInfo fcinfo) {
  const uint64_t gap = leading_word(PG_GETARG_DATUM(1)) - leading_word(PG_GETARG_DATUM(0));
  PG_RETURN_FLOAT8(static_cast<double>(gap));
}

// BRIN looks its operators up by the index column's type, and finds none for a domain. The server's
// own operator classes avoid that by naming their type as STORAGE, which CREATE OPERATOR CLASS
// ignores. So we show BRIN the base types, in the description that it keeps for one scan or insert.
Datum on_base_types(PGFunction function, FunctionCallInfo fcinfo) {
  auto* index = reinterpret_cast<BrinDesc*>(PG_GETARG_POINTER(0));
  if (index->bd_tupdesc == RelationGetDescr(index->bd_index)) {
    MemoryContext outer = MemoryContextSwitchTo(index->bd_context);
    index->bd_tupdesc = CreateTupleDescCopy(index->bd_tupdesc);
    MemoryContextSwitchTo(outer);
    for (int i = 0; i < index->bd_tupdesc->natts; ++i) {
      Oid& type = TupleDescAttr(index->bd_tupdesc, i)->atttypid;
      type = getBaseType(type);
    }
  }
  return function(fcinfo);
}

}  // namespace

SQL_FUNCTION(snowid_brin_minmax_add_value) { return on_base_types(brin_minmax_add_value, fcinfo); }
SQL_FUNCTION(snowid_brin_minmax_consistent) {
  return on_base_types(brin_minmax_consistent, fcinfo);
}
SQL_FUNCTION(snowid_brin_minmax_union) { return on_base_types(brin_minmax_union, fcinfo); }
SQL_FUNCTION(snowid_brin_minmax_multi_add_value) {
  return on_base_types(brin_minmax_multi_add_value, fcinfo);
}
SQL_FUNCTION(snowid_brin_minmax_multi_consistent) {
  return on_base_types(brin_minmax_multi_consistent, fcinfo);
}
SQL_FUNCTION(snowid_brin_minmax_multi_union) {
  return on_base_types(brin_minmax_multi_union, fcinfo);
}

SQL_FUNCTION(snowid_ulid_brin_distance) { return distance(fcinfo); }
SQL_FUNCTION(snowid_ksuid_brin_distance) { return distance(fcinfo); }

}  // namespace snowid
