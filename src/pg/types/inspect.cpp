#include "core/format/inspect.h"

#include "pg/support/datums.h"

namespace snowid {

SQL_FUNCTION(snowid_inspect) {
  if (SRF_IS_FIRSTCALL()) {
    FuncCallContext* calls = SRF_FIRSTCALL_INIT();
    void* memory = MemoryContextAlloc(calls->multi_call_memory_ctx, sizeof(Readings));
    calls->user_fctx = new (memory) Readings(inspect(trim(text_argument(fcinfo, 0))));
  }
  FuncCallContext* calls = SRF_PERCALL_SETUP();
  const auto* readings = static_cast<const Readings*>(calls->user_fctx);
  if (calls->call_cntr == readings->count) SRF_RETURN_DONE(calls);

  const Reading& reading = readings->rows[calls->call_cntr];
  MaybeDatum created_at;
  if (reading.time_ms) {
    created_at = TimestampTzGetDatum(to_timestamp(*reading.time_ms) + reading.microseconds);
  }
  const Datum row =
      row_datum(fcinfo, {text_datum(reading.format), created_at,
                         reading.worker ? Int64GetDatum(*reading.worker) : MaybeDatum{},
                         reading.sequence ? Int32GetDatum(*reading.sequence) : MaybeDatum{}});
  SRF_RETURN_NEXT(calls, row);
}

}  // namespace snowid
