// Every way in which a text reads as an ID.
#pragma once

#include <optional>
#include <string_view>

#include "core/format/layout.h"

namespace snowid {

struct Reading {
  const char* format;
  std::optional<int64_t> time_ms;
  int32_t microseconds = 0;  // past time_ms
  std::optional<int64_t> worker = {};
  std::optional<int32_t> sequence = {};
};

struct Readings {
  // A text reads at most once as each preset, and in a few other ways.
  std::array<Reading, std::size(kPresets) + 8> rows;
  size_t count;
};

Readings inspect(std::string_view text);

}  // namespace snowid
