// How an ID compares with a string. One that spells an ID compares as that ID. Any other compares
// with the ID's text byte by byte, so it equals none, and the empty string is below all.
#pragma once

#include <optional>

#include "core/text/id_text.h"

namespace snowid {

// `print` must keep the order of the IDs.
template <class Id, Parsed<Id> (*parse)(std::string_view), IdText (*print)(const Id&)>
struct TextOrder {
  explicit TextOrder(std::string_view string) : text(string), spelled(parse(trim(string))) {}

  // Negative if the ID is below the string.
  int compare(const Id& id) const {
    return spelled ? std::memcmp(id.data(), spelled.value.data(), sizeof id)
                   : print(id).view().compare(text);
  }

  // The lowest ID above the string, or the highest below it. With `or_equal` it may be the
  // string's.
  std::optional<Id> nearest(Edge edge, bool or_equal) const {
    if (spelled && or_equal) return spelled.value;
    const bool lowest = edge == Edge::lowest;
    const auto passes = [&](const Id& id) { return lowest ? compare(id) > 0 : compare(id) < 0; };
    Id id = filled_with<sizeof(Id)>(lowest ? 0xFF : 0x00);
    if (!passes(id)) return std::nullopt;
    for (uint8_t& byte : id) {
      for (uint8_t bit = 0x80; bit != 0; bit >>= 1) {
        byte ^= bit;
        if (!passes(id)) byte ^= bit;
      }
    }
    return id;
  }

  std::string_view text;
  Parsed<Id> spelled;
};

using UlidOrder = TextOrder<Bytes16, parse_ulid, print_ulid>;
using KsuidOrder = TextOrder<Ksuid::Id, parse_ksuid, print_ksuid>;

}  // namespace snowid
