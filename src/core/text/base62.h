// Numbers in the digits 0-9A-Za-z: the text of KSUIDs, Flakes and short IDs.
#pragma once

#include <span>

#include "core/bytes.h"
#include "core/text/parsing.h"

namespace snowid {

// `number` is big-endian, and 4, 8, ... or 20 bytes long. Fills all of `out`, padded with zeros.
void print_base62(std::span<const uint8_t> number, std::span<char> out);
Fault parse_base62(std::string_view text, std::span<uint8_t> number);

template <size_t Size>
Parsed<Bytes<Size>> parse_base62(std::string_view text) {
  Bytes<Size> number{};
  const Fault fault = parse_base62(text, number);
  if (fault.kind != Fault::none) return fault;
  return number;
}

}  // namespace snowid
