// How a Snowflake divides a bigint between time, worker and sequence. The default layout:
//
//   | 0 | ms since 2025-01-01: 41 | worker: 10 | sequence: 12 |
#pragma once

#include <algorithm>
#include <optional>

#include "core/bytes.h"
#include "core/tick.h"

namespace snowid {

constexpr int kMostWorkerBits = 48;

// These bytes are the stored form of the type snowflake_layout.
struct Layout {
  int64_t epoch_ms;
  Tick tick;
  uint8_t time_bits;
  uint8_t worker_bits;
  uint8_t sequence_bits;
  bool sequence_above_worker = false;
  bool named = true;  // prints as a preset's name
  uint16_t unused = 0;

  bool operator==(const Layout&) const = default;

  constexpr int time_shift() const { return worker_bits + sequence_bits; }
  constexpr int worker_shift() const { return sequence_above_worker ? 0 : sequence_bits; }
  constexpr int sequence_shift() const { return sequence_above_worker ? worker_bits : 0; }

  // Ends where bigint turns negative or timestamptz ends, if the time bits last longer.
  constexpr TimeRange range() const {
    const int bits = std::min<int>(time_bits, 63 - time_shift());
    const int64_t span_ms = bits > 53 ? kLastUnixMs + 1 : tick_ms(tick) << bits;
    return {epoch_ms, std::min(epoch_ms + span_ms - 1, kLastUnixMs)};
  }

  // Whether every ID that both layouts hold has the same time in each.
  constexpr bool tells_time_as(const Layout& other) const {
    return epoch_ms == other.epoch_ms && tick == other.tick && time_shift() == other.time_shift();
  }
  constexpr bool decodes_as(const Layout& other) const {
    return tells_time_as(other) && worker_bits == other.worker_bits &&
           sequence_shift() == other.sequence_shift();
  }

  constexpr TicketShape shape() const { return {tick, sequence_bits, range()}; }

  // Each part must fit its field.
  constexpr int64_t pack(Parts parts) const {
    return whole_ticks(tick, parts.time_ms - epoch_ms) << time_shift() |
           parts.worker << worker_shift() | int64_t{parts.sequence} << sequence_shift();
  }

  constexpr int64_t bound_of(Bound bound) const {
    bound = saturate(range(), bound);
    const auto filler = bound.edge == Edge::lowest ? 0 : low_bits(time_shift());
    return pack({bound.time_ms, 0, 0}) | static_cast<int64_t>(filler);
  }

  constexpr int64_t highest_id() const { return bound_of({kLastUnixMs, Edge::highest}); }
  constexpr bool holds(int64_t id) const { return id >= 0 && id <= highest_id(); }

  constexpr std::optional<Parts> unpack(int64_t id) const {
    if (!holds(id)) return std::nullopt;
    return Parts{epoch_ms + (id >> time_shift()) * tick_ms(tick),
                 static_cast<int64_t>(id >> worker_shift() & low_bits(worker_bits)),
                 static_cast<int32_t>(id >> sequence_shift() & low_bits(sequence_bits))};
  }
};
static_assert(sizeof(Layout) == 16);

struct Preset {
  const char* name;
  Layout layout;
};

// Stored IDs depend on these rows: add to them, never change them.
inline constexpr Preset kPresets[] = {
    {"default", {1'735'689'600'000, Tick::ms1, 41, 10, 12}},
    {"js53", {1'735'689'600'000, Tick::ms1, 41, 4, 8}},
    {"twitter", {1'288'834'974'657, Tick::ms1, 41, 10, 12}},
    {"discord", {1'420'070'400'000, Tick::ms1, 42, 10, 12}},
    {"instagram", {1'314'220'021'721, Tick::ms1, 41, 13, 10}},
    {"sonyflake", {1'409'529'600'000, Tick::ms10, 39, 16, 8, true}},
    {"mastodon", {0, Tick::ms1, 48, 0, 16}},
    {"pgedge", {1'672'531'200'000, Tick::ms1, 41, 10, 12}},
    {"pg_snowid", {1'704'067'200'000, Tick::ms1, 42, 10, 12}},
    {"tsid", {1'577'836'800'000, Tick::ms1, 42, 10, 12}},
    {"sanic10", {1'451'606'400'000, Tick::ms1, 41, 6, 12}},
    {"sanic9", {1'451'606'400'000, Tick::ms10, 38, 2, 13}},
    {"sanic8", {1'451'606'400'000, Tick::ms100, 34, 0, 13}},
    {"sanic7", {1'451'606'400'000, Tick::s1, 31, 0, 10}},
    {"sonyflake2", {1'735'689'600'000, Tick::ms10, 39, 16, 8, true}},
};
inline constexpr Layout kDefaultLayout = kPresets[0].layout;

// A sequence's values stay below this, and a preset of 53 bits or more passed it in its first days.
constexpr int64_t kCountedIds = int64_t{1} << 40;
constexpr int64_t kJavaScriptIds = int64_t{1} << 53;

// The IDs below this one were counted, as those from before an adoption, and so have no time.
constexpr int64_t first_dated_id(const Layout& layout) {
  const auto is_like = [&](const Preset& preset) {
    return preset.layout.highest_id() >= kJavaScriptIds - 1 && preset.layout.tells_time_as(layout);
  };
  return std::any_of(std::begin(kPresets), std::end(kPresets), is_like) ? kCountedIds : 0;
}

constexpr bool is_counted(int64_t id, const Layout& layout) {
  return id < kCountedIds && id < first_dated_id(layout);
}

// The default layout has these for 25 days of January 2025, and js53 for all its years.
constexpr bool needs_named_layout(int64_t id) { return id >= kCountedIds && id < kJavaScriptIds; }

}  // namespace snowid
