// libFuzzer targets, one for each parser; -DFUZZ_TARGET picks it. What parses must print back.
#include <cstdlib>
#include <string>

#include "core/format/inspect.h"
#include "core/text/base32.h"
#include "core/text/id_text.h"
#include "core/text/layout_text.h"
#include "core/text/public_id.h"
#include "core/text/worker_list.h"

namespace snowid::fuzz {

void require(bool holds) {
  if (!holds) std::abort();
}

// Error messages rely on a fault that points into the input.
template <class Value>
bool accepted(const Parsed<Value>& parsed, std::string_view text) {
  const std::string_view part = parsed.fault.part;
  require(parsed || parsed.fault.kind == Fault::missing ||
          (part.begin() >= text.begin() && part.end() <= text.end()));
  return static_cast<bool>(parsed);
}

void ulid(std::string_view text) {
  const auto id = parse_ulid(text);
  if (!accepted(id, text)) return;
  std::string printed(kBase32Length, ' ');
  print_base32(kUlidBase32, id.value, printed.data());
  require(parse_ulid(printed).value == id.value);
}

void uuid(std::string_view text) {
  const auto id = parse_uuid(text);
  if (accepted(id, text)) require(parse_ulid(text).value == id.value);
}

void ksuid(std::string_view text) {
  const auto id = parse_ksuid(text);
  if (accepted(id, text)) require(print_ksuid(id.value).view() == text);
}

void flake(std::string_view text) {
  const auto id = parse_flake(text);
  if (accepted(id, text)) require(text.ends_with(print_flake(id.value).view()));
}

void shortid(std::string_view text) {
  for (const Preset& preset : kPresets) {
    const auto id = parse_shortid(preset.layout, text);
    if (accepted(id, text)) require(print_shortid(preset.layout, id.value).view() == text);
  }
}

void type_id(std::string_view text) {
  const auto id = parse_typeid(text);
  if (accepted(id, text)) require(print_typeid(id.value).view() == text);
}

void decimal(std::string_view text) {
  text = trim(text);
  const auto number = parse_decimal(text);
  if (accepted(number, text)) require(number.value == std::stoll(std::string(text)));
}

void layout(std::string_view text) {
  const auto parsed = parse_layout(text);
  if (!accepted(parsed, text)) return;
  require(parse_layout(print_layout(parsed.value).data()).value == parsed.value);
  const auto last = parsed.value.unpack(parsed.value.highest_id());
  require(last && parsed.value.pack(*last) == parsed.value.highest_id());
}

void public_id(std::string_view text) {
  for (const std::string_view prefix : {"", "cus", "api_key"}) {
    const auto id = parse_public_id(prefix, text);
    if (id)
      require(id->key_number <= kLastKeyNumber && print_public_id(prefix, *id).view() == text);
  }
}

void worker_list(std::string_view text) {
  std::array<ListedWorker, 16> room;
  const auto list = parse_worker_list(text, room);
  if (!accepted(list, text)) return;
  for (const ListedWorker& worker : list.value) {
    for (const ListedWorker& other : list.value) {
      require(&worker == &other ||
              (worker.id != other.id && !worker.is_server(other.host, other.port)));
    }
  }
}

void inspection(std::string_view text) {
  const Readings readings = inspect(trim(text));
  for (size_t i = 0; i < readings.count; ++i) require(readings.rows.at(i).time_ms <= kLastUnixMs);
}

}  // namespace snowid::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  snowid::fuzz::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
