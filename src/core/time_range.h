// The times that a format can hold, in Unix milliseconds.
#pragma once

#include <cstdint>

namespace snowid {

// The last millisecond that timestamptz can show.
constexpr int64_t kLastUnixMs = 9'224'318'015'999'999;

struct TimeRange {
  int64_t first_ms;
  int64_t last_ms;

  constexpr bool holds(int64_t ms) const { return ms >= first_ms && ms <= last_ms; }
};

// What a Snowflake or a Flake says about itself.
struct Parts {
  int64_t time_ms;
  int64_t worker;
  int32_t sequence;

  bool operator==(const Parts&) const = default;
};

enum class Edge : uint8_t { lowest, highest };

struct Bound {
  int64_t time_ms;
  Edge edge;
};

// Outside the range, both bounds of a time become the format's first or last ID.
constexpr Bound saturate(TimeRange range, Bound bound) {
  if (bound.time_ms < range.first_ms) return {range.first_ms, Edge::lowest};
  if (bound.time_ms > range.last_ms) return {range.last_ms, Edge::highest};
  return bound;
}

}  // namespace snowid
