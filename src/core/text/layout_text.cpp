#include "core/text/layout_text.h"

#include <strings.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>

namespace snowid {
namespace {

constexpr size_t kLongestDescription = 200;
constexpr const char* kTickNames[kTickCount] = {"1ms", "10ms", "100ms", "1s"};

enum Field : uint8_t { kEpoch, kTick, kTime, kWorker, kSequence, kFieldCount };
constexpr const char* kFieldNames[kFieldCount] = {"epoch", "tick", "time", "worker", "sequence"};
constexpr const char* kFieldsRule =
    "A description gives each of epoch, tick, time, worker and sequence once, as name=value.";

// The "name=value" of each field.
using Words = std::array<std::string_view, kFieldCount>;

bool is_name(std::string_view text, std::string_view name) {
  return text.size() == name.size() && strncasecmp(text.data(), name.data(), name.size()) == 0;
}

template <size_t Count>
size_t index_of(const char* const (&names)[Count], std::string_view text) {
  size_t index = 0;
  while (index < Count && !is_name(text, names[index])) ++index;
  return index;
}

std::string_view value_of(std::string_view word) { return after(word, word.find('=')); }

Parsed<Words> split_words(std::string_view text) {
  Words words;
  for (; !text.empty(); text = trim(text)) {
    const auto word = slice(text, 0, std::min(text.find_first_of(" \t\r\n"), text.size()));
    const size_t equals = word.find('=');
    const size_t field =
        equals < word.size() ? index_of(kFieldNames, slice(word, 0, equals)) : size_t{kFieldCount};
    if (field == kFieldCount || !words[field].empty()) return Fault{Fault::word, word, kFieldsRule};
    words[field] = word;
    text.remove_prefix(word.size());
  }
  for (size_t field = 0; field < kFieldCount; ++field) {
    if (words[field].empty()) return Fault{Fault::missing, kFieldNames[field], kFieldsRule};
  }
  return words;
}

// Gives -1 for anything but a number from 0 to `most`.
int64_t number_up_to(int64_t most, std::string_view text) {
  const auto number = parse_decimal(text);
  return number && number.value >= 0 && number.value <= most ? number.value : -1;
}

// Negative if it is neither Unix ms nor a date since 1970.
int64_t parse_epoch(std::string_view text) {
  namespace chrono = std::chrono;
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return number_up_to(kLastUnixMs, text);
  const chrono::year_month_day date{
      chrono::year(static_cast<int>(number_up_to(9999, slice(text, 0, 4)))),
      chrono::month(number_up_to(12, slice(text, 5, 2))),
      chrono::day(number_up_to(31, slice(text, 8, 2)))};
  return date.ok() ? chrono::milliseconds(chrono::sys_days(date).time_since_epoch()).count() : -1;
}

Parsed<Layout> parse_description(std::string_view text) {
  const auto split = split_words(text);
  if (!split) return split.fault;
  const Words& words = split.value;
  const auto wrong = [&](Field field, const char* rule) {
    return Fault{Fault::word, words[field], rule};
  };
  const auto is_above = [&](Field upper, Field lower) {
    return words[upper].data() < words[lower].data();
  };

  const int64_t epoch_ms = parse_epoch(value_of(words[kEpoch]));
  const size_t tick_index = index_of(kTickNames, value_of(words[kTick]));
  const int64_t time = number_up_to(64, value_of(words[kTime]));
  const int64_t worker = number_up_to(kMostWorkerBits, value_of(words[kWorker]));
  const int64_t sequence = number_up_to(kMostSequenceBits, value_of(words[kSequence]));
  if (epoch_ms < 0) {
    return wrong(kEpoch, "The epoch is Unix milliseconds or a date as YYYY-MM-DD, from 1970 on.");
  }
  if (tick_index == kTickCount) return wrong(kTick, "The tick is 1ms, 10ms, 100ms or 1s.");
  const auto tick = static_cast<Tick>(tick_index);
  if (epoch_ms % tick_ms(tick) != 0) return wrong(kEpoch, "The epoch is a multiple of the tick.");
  if (worker < 0) return wrong(kWorker, "The worker has 0 to 48 bits.");
  if (sequence < 0) return wrong(kSequence, "The sequence has 0 to 20 bits.");
  if (time < 1 || time + worker + sequence > 64) {
    return wrong(kTime, "The time has at least 1 bit, and the three fields at most 64 together.");
  }
  if (!is_above(kTime, kWorker) || !is_above(kTime, kSequence)) {
    return wrong(kTime, "The fields go from the top bit down, and the time comes first.");
  }
  return Layout{epoch_ms,
                tick,
                static_cast<uint8_t>(time),
                static_cast<uint8_t>(worker),
                static_cast<uint8_t>(sequence),
                is_above(kSequence, kWorker),
                false};
}

}  // namespace

Parsed<Layout> parse_layout(std::string_view text) {
  if (text.empty() || text.size() > kLongestDescription) {
    return Fault{Fault::length, text,
                 "A layout is a name or a description of up to 200 characters."};
  }
  if (text.find('=') != std::string_view::npos) return parse_description(text);
  for (const Preset& preset : kPresets) {
    if (is_name(text, preset.name)) return preset.layout;
  }
  return Fault{Fault::word, text,
               "No preset has that name; the view snowflake_layouts lists them."};
}

LayoutText describe_layout(const Layout& layout) {
  std::pair upper{kFieldNames[kWorker], layout.worker_bits};
  std::pair lower{kFieldNames[kSequence], layout.sequence_bits};
  if (layout.sequence_above_worker) std::swap(upper, lower);
  LayoutText text;
  std::snprintf(text.data(), text.size(), "epoch=%" PRId64 " tick=%s time=%d %s=%d %s=%d",
                layout.epoch_ms, kTickNames[static_cast<size_t>(layout.tick)], layout.time_bits,
                upper.first, upper.second, lower.first, lower.second);
  return text;
}

LayoutText print_layout(const Layout& layout) {
  for (const Preset& preset : kPresets) {
    if (preset.layout != layout) continue;
    LayoutText text;
    std::snprintf(text.data(), text.size(), "%s", preset.name);
    return text;
  }
  return describe_layout(layout);
}

}  // namespace snowid
