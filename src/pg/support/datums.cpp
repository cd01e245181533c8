#include "pg/support/datums.h"

namespace snowid {
namespace {

// Kept with the call site, since a decoder may run for millions of rows.
TupleDesc result_descriptor(FunctionCallInfo fcinfo) {
  FmgrInfo* function = fcinfo->flinfo;
  const bool may_keep = !function->fn_retset;  // a set keeps its own state in fn_extra
  if (may_keep && function->fn_extra != nullptr) return static_cast<TupleDesc>(function->fn_extra);

  MemoryContext outer = MemoryContextSwitchTo(may_keep ? function->fn_mcxt : CurrentMemoryContext);
  TupleDesc descriptor = nullptr;
  if (get_call_result_type(fcinfo, nullptr, &descriptor) != TYPEFUNC_COMPOSITE) {
    elog(ERROR, "return type must be a row type");
  }
  BlessTupleDesc(descriptor);
  MemoryContextSwitchTo(outer);
  if (may_keep) function->fn_extra = descriptor;
  return descriptor;
}

}  // namespace

Datum row_datum(FunctionCallInfo fcinfo, std::initializer_list<MaybeDatum> columns) {
  constexpr size_t kMostColumns = 16;
  TupleDesc descriptor = result_descriptor(fcinfo);
  if (static_cast<size_t>(descriptor->natts) > std::min(columns.size(), kMostColumns)) {
    elog(ERROR, "the snowid library is older than its SQL definitions");
  }
  std::array<Datum, kMostColumns> values{};
  std::array<bool, kMostColumns> nulls{};
  for (int i = 0; i < descriptor->natts; ++i) {
    values[i] = columns.begin()[i].value_or(0);
    nulls[i] = !columns.begin()[i];
  }
  return HeapTupleGetDatum(heap_form_tuple(descriptor, values.data(), nulls.data()));
}

Datum parts_datum(FunctionCallInfo fcinfo, const std::optional<Parts>& parts) {
  if (!parts) PG_RETURN_NULL();
  return row_datum(fcinfo, {time_datum(parts->time_ms), Int64GetDatum(parts->worker),
                            Int32GetDatum(parts->sequence)});
}

MaybeDatum call_nullable(PGFunction function, Datum first, MaybeDatum second) {
  LOCAL_FCINFO(call, 2);
  InitFunctionCallInfoData(*call, nullptr, second ? 2 : 1, InvalidOid, nullptr, nullptr);
  call->args[0] = {first, false};
  call->args[1] = {second.value_or(0), false};
  const Datum result = function(call);
  return call->isnull ? MaybeDatum{} : result;
}

}  // namespace snowid
