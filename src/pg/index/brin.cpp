// BRIN support for ulid and ksuid.
#include "pg/support/datums.h"

namespace snowid {
namespace {

// BRIN gives the lower value first.
Datum distance(FunctionCallInfo fcinfo) {
  const uint64_t gap = leading_word(PG_GETARG_DATUM(1)) - leading_word(PG_GETARG_DATUM(0));
  PG_RETURN_FLOAT8(static_cast<double>(gap));
}

// The index's columns with base types for domains. They are kept with the support function,
// which serves one index.
TupleDesc base_columns(FmgrInfo* function, TupleDesc columns) {
  if (function->fn_extra == nullptr) {
    MemoryContext outer = MemoryContextSwitchTo(function->fn_mcxt);
    TupleDesc copy = CreateTupleDescCopy(columns);
    MemoryContextSwitchTo(outer);
    for (int i = 0; i < copy->natts; ++i) {
      Oid& type = TupleDescAttr(copy, i)->atttypid;
      type = getBaseType(type);
    }
    function->fn_extra = copy;
  }
  return static_cast<TupleDesc>(function->fn_extra);
}

// BRIN looks its operators up by the index column's type, and finds none for a domain. The server's
// own operator classes avoid that by naming their type as STORAGE, which CREATE OPERATOR CLASS
// ignores. So its functions get a copy of the index's description, with base types, for this call.
// The operators that they find are cached in bd_info, which the copy shares with the original.
Datum on_base_types(PGFunction function, FunctionCallInfo fcinfo) {
  const Datum original = PG_GETARG_DATUM(0);
  const auto* index = reinterpret_cast<BrinDesc*>(DatumGetPointer(original));
  const auto size_for = [](int columns) {
    return offsetof(BrinDesc, bd_info) + columns * sizeof(BrinOpcInfo*);
  };
  alignas(BrinDesc) char memory[size_for(INDEX_MAX_KEYS)];
  auto* copy = static_cast<BrinDesc*>(memcpy(memory, index, size_for(index->bd_tupdesc->natts)));
  copy->bd_tupdesc = base_columns(fcinfo->flinfo, index->bd_tupdesc);

  PG_GETARG_DATUM(0) = PointerGetDatum(copy);
  const Datum result = function(fcinfo);
  PG_GETARG_DATUM(0) = original;
  return result;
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
