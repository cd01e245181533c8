// Snowflakes, as numbers and as short IDs.
#include "pg/generator/currval.h"
#include "pg/generator/issue.h"
#include "pg/generator/lastval.h"
#include "pg/support/errors.h"
#include "pg/support/folded_bounds.h"
#include "pg/support/unnamed_layout.h"

namespace snowid {
namespace {

// Kept from the last call, since working it out takes a tenth of an ID's time.
const TicketShape& shape_of(const Layout& layout) {
  static Layout last_layout = kDefaultLayout;
  static TicketShape shape = kDefaultLayout.shape();
  if (unlikely(memcmp(&layout, &last_layout, sizeof layout) != 0)) {
    last_layout = layout;
    shape = layout.shape();
  }
  return shape;
}

int64_t next_id(FunctionCallInfo fcinfo, const Layout& layout) {
  last_snowflake = layout.pack(issue_parts(fcinfo, shape_of(layout), layout.worker_bits));
  return last_snowflake;
}

void require_fit(const char* field, int64_t value, int bits, const Layout& layout) {
  if (value >> bits == 0) return;
  ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
          errmsg("%s " INT64_FORMAT " is out of range for %s", field, value, layout_text(layout)),
          errdetail("Its %d bits hold 0 to " UINT64_FORMAT ".", bits, low_bits(bits)));
}

Datum bound_datum(FunctionCallInfo fcinfo, Edge edge) {
  const int64_t id = layout_argument(fcinfo, 1).bound_of({time_argument(fcinfo, 0), edge});
  note_folded_bound(fcinfo, id);
  PG_RETURN_INT64(id);
}

}  // namespace

SQL_FUNCTION(snowid_snowflake_nextval) {
  PG_RETURN_INT64(next_id(fcinfo, layout_argument(fcinfo, 0)));
}

SQL_FUNCTION(snowid_snowflake_generate_reported) {
  const int64_t id = next_id(fcinfo, layout_argument(fcinfo, 0));
  report_through_sequence(fcinfo, PG_GETARG_OID(1), id);
  PG_RETURN_INT64(id);
}

SQL_FUNCTION(snowid_snowflake_decode) {
  return parts_datum(fcinfo, layout_of_id(fcinfo).unpack(PG_GETARG_INT64(0)));
}

SQL_FUNCTION(snowid_snowflake_timestamp) {
  const Layout& layout = layout_of_id(fcinfo);
  const std::optional<Parts> parts = layout.unpack(PG_GETARG_INT64(0));
  if (!parts || is_counted(PG_GETARG_INT64(0), layout)) PG_RETURN_NULL();
  return time_datum(parts->time_ms);
}

SQL_FUNCTION(snowid_snowflake_min) { return bound_datum(fcinfo, Edge::lowest); }
SQL_FUNCTION(snowid_snowflake_max) { return bound_datum(fcinfo, Edge::highest); }

SQL_FUNCTION(snowid_snowflake_make) {
  const Layout& layout = layout_argument(fcinfo, 3);
  const int64_t time_ms = time_argument(fcinfo, 0);
  const int64_t worker = PG_GETARG_INT64(1);
  const int64_t sequence = PG_GETARG_INT64(2);
  if (!layout.range().holds(time_ms)) {
    refuse_time(layout_text(layout), PG_GETARG_TIMESTAMPTZ(0), layout.range());
  }
  require_fit("worker id", worker, layout.worker_bits, layout);
  require_fit("sequence", sequence, layout.sequence_bits, layout);
  PG_RETURN_INT64(layout.pack({time_ms, worker, static_cast<int32_t>(sequence)}));
}

SQL_FUNCTION(snowid_snowflake_in) {
  PG_RETURN_INT64(
      parse_pasted("type snowflake", PG_GETARG_CSTRING(0), parse_decimal, fcinfo->context));
}

SQL_FUNCTION(snowid_snowflake_recv) {
  const auto bytes = binary_value<Bytes<8>>("type snowflake", message_argument(fcinfo));
  PG_RETURN_UINT64(load_word(bytes.data()));
}

SQL_FUNCTION(snowid_snowflake_from_numeric) {
  const Datum number = PG_GETARG_DATUM(0);
  const Datum whole = DirectFunctionCall2(numeric_trunc, number, Int32GetDatum(0));
  if (DatumGetBool(DirectFunctionCall2(numeric_ne, number, whole))) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("cannot cast %s to snowflake",
                   excerpt(DatumGetCString(DirectFunctionCall1(numeric_out, number)))),
            errdetail("It has a fraction, and rounding it would give another ID."));
  }
  return DirectFunctionCall1(numeric_int8, whole);
}

SQL_FUNCTION(snowid_shortid_generate) {
  const Layout& layout = layout_argument(fcinfo, 0);
  return text_datum(print_shortid(layout, next_id(fcinfo, layout)).view());
}

SQL_FUNCTION(snowid_shortid_encode) {
  const Layout& layout = layout_argument(fcinfo, 1);
  require_id_in_layout(layout, PG_GETARG_INT64(0));
  return text_datum(print_shortid(layout, PG_GETARG_INT64(0)).view());
}

SQL_FUNCTION(snowid_shortid_decode) {
  const Layout& layout = layout_argument(fcinfo, 1);
  const auto parse = [&](std::string_view input) { return parse_shortid(layout, input); };
  PG_RETURN_INT64(parse_pasted("a short ID", text_argument(fcinfo, 0), parse));
}

SQL_FUNCTION(snowid_shortid_key) {
  const auto id = parse_shortid(layout_argument(fcinfo, 1), text_argument(fcinfo, 0));
  return return_maybe(fcinfo, id ? Int64GetDatum(id.value) : MaybeDatum{});
}

}  // namespace snowid
