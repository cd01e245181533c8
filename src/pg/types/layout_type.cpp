// The type snowflake_layout, and the list of presets.
#include "pg/support/errors.h"

namespace snowid {
namespace {

Datum read_layout(std::string_view input, Node* context) {
  return copy_to_datum(parse_pasted("type snowflake_layout", input, parse_layout, context));
}

}  // namespace

SQL_FUNCTION(snowid_layout_in) { return read_layout(PG_GETARG_CSTRING(0), fcinfo->context); }

SQL_FUNCTION(snowid_layout_out) {
  PG_RETURN_CSTRING(pstrdup(print_layout(argument<Layout>(fcinfo, 0)).data()));
}

// The binary form is the text, so that no client can send a layout that was never checked.
SQL_FUNCTION(snowid_layout_recv) {
  const std::string_view input = message_argument(fcinfo);
  pg_verifymbstr(input.data(), static_cast<int>(input.size()), false);
  return read_layout(input, nullptr);
}

SQL_FUNCTION(snowid_layout_send) {
  return text_datum(print_layout(argument<Layout>(fcinfo, 0)).data());
}

SQL_FUNCTION(snowid_presets) {
  FuncCallContext* calls = SRF_IS_FIRSTCALL() ? SRF_FIRSTCALL_INIT() : SRF_PERCALL_SETUP();
  if (calls->call_cntr == std::size(kPresets)) SRF_RETURN_DONE(calls);

  const auto& [name, layout] = kPresets[calls->call_cntr];
  const int64_t ids_per_second = (1000 / tick_ms(layout.tick)) << layout.sequence_bits;
  const Datum row =
      row_datum(fcinfo, {text_datum(name), time_datum(layout.epoch_ms),
                         interval_datum(tick_ms(layout.tick)), Int32GetDatum(layout.time_bits),
                         Int32GetDatum(layout.worker_bits), Int32GetDatum(layout.sequence_bits),
                         time_datum(layout.range().last_ms), Int64GetDatum(ids_per_second),
                         Int32GetDatum(static_cast<int>(shortid_length(layout))),
                         text_datum(describe_layout(layout).data())});
  SRF_RETURN_NEXT(calls, row);
}

}  // namespace snowid
