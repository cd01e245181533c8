#include "core/format/inspect.h"

#include "core/format/flake.h"
#include "core/format/uuid.h"
#include "core/text/base62.h"
#include "core/text/id_text.h"

namespace snowid {
namespace {

void add(Readings& readings, const Reading& reading) { readings.rows[readings.count++] = reading; }

void add(Readings& readings, const char* format, const std::optional<Parts>& parts) {
  if (parts) add(readings, {format, parts->time_ms, 0, parts->worker, parts->sequence});
}

void read_uuid(Readings& readings, const Bytes16& id) {
  const auto time_us = uuid_time_us(id);
  if (!time_us) return;
  const int version = uuid_version(id);
  const char* format = version == 1 ? "uuidv1" : version == 6 ? "uuidv6" : "uuidv7";
  add(readings, {format, *time_us / 1000, static_cast<int32_t>(*time_us % 1000)});
}

// Any word parses as a Flake, so only those of 18 characters count: the years 1975 to 2284.
void read_flake(Readings& readings, const Parsed<Bytes16>& id) {
  if (id && print_flake(id.value).length == 18) add(readings, "flake", Flake::unpack(id.value));
}

void read_objectid(Readings& readings, const ObjectId& id) {
  const auto seconds = static_cast<int64_t>(load_word(id.data()) >> 32);
  const auto counter = static_cast<int32_t>(load_word(id.data() + 4) & low_bits(24));
  add(readings, {"objectid", seconds * 1000, 0, std::nullopt, counter});
}

// Stripe calls its IDs opaque; this rule comes from observation.
void read_stripe(Readings& readings, std::string_view text) {
  constexpr int64_t kEpochSeconds = 1'342'389'380;
  const size_t separator = text.rfind('_');
  if (separator == 0 || separator == std::string_view::npos) return;
  const std::string_view body = after(text, separator);
  const bool in_minutes = body.size() == 14;
  if (!in_minutes && body.size() != 16 && body.size() != 24) return;
  if (!parse_typeid_prefix(slice(text, 0, separator)) || !parse_base62<20>(body)) return;

  const auto digits = parse_base62<8>(in_minutes ? slice(body, 0, 4) : slice(body, 1, 5));
  const auto count = static_cast<int64_t>(load_word(digits.value.data()));
  add(readings, {"stripe", (count * (in_minutes ? 60 : 1) + kEpochSeconds) * 1000});
}

void read_snowflakes(Readings& readings, std::string_view text) {
  if (const auto id = parse_shortid(kDefaultLayout, text); id && id.value >= kCountedIds)
    add(readings, "shortid", kDefaultLayout.unpack(id.value));
  // Most presets share the default's length, so only the shorter ones are told by their short IDs.
  const bool shorter = text.size() < shortid_length(kDefaultLayout);
  const auto number = parse_decimal(text);
  for (const Preset& preset : kPresets) {
    const auto id = !number && shorter ? parse_shortid(preset.layout, text) : number;
    if (id && !is_counted(id.value, preset.layout))
      add(readings, preset.name, preset.layout.unpack(id.value));
  }
}

}  // namespace

Readings inspect(std::string_view text) {
  Readings readings{};
  const auto uuid = parse_uuid(text);
  if (uuid) read_uuid(readings, uuid.value);
  if (const auto id = parse_ulid(text)) add(readings, {"ulid", Ulid::time_ms(id.value)});
  if (const auto id = parse_ksuid(text)) add(readings, {"ksuid", Ksuid::time_ms(id.value)});
  read_flake(readings, uuid ? uuid : parse_flake(text));
  if (const auto id = parse_typeid(text)) add(readings, {"typeid", UuidV7::time_ms(id.value.uuid)});
  if (const auto id = parse_objectid(text)) read_objectid(readings, id.value);
  read_stripe(readings, text);
  read_snowflakes(readings, text);
  return readings;
}

}  // namespace snowid
