#include "core/text/base62.h"

#include <algorithm>

namespace snowid {
namespace {

constexpr std::string_view kAlphabet =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
constexpr DigitTable kDigits = digit_table(kAlphabet);

// Five digits fit in a 32-bit limb, so the long arithmetic takes five at a time.
constexpr size_t kChunkLength = 5;
constexpr uint64_t kChunkBase = uint64_t{62} * 62 * 62 * 62 * 62;
using Limbs = std::array<uint32_t, 5>;

}  // namespace

void print_base62(std::span<const uint8_t> number, std::span<char> out) {
  Limbs limbs{};
  for (size_t i = 0; i < number.size(); ++i) limbs[i / 4] = limbs[i / 4] << 8 | number[i];

  for (size_t end = out.size(); end > 0;) {
    uint64_t remainder = 0;
    for (uint32_t& limb : std::span(limbs.data(), number.size() / 4)) {
      const uint64_t dividend = remainder << 32 | limb;
      limb = static_cast<uint32_t>(dividend / kChunkBase);
      remainder = dividend % kChunkBase;
    }
    for (size_t left = std::min(end, kChunkLength); left > 0; --left, remainder /= 62) {
      out[--end] = kAlphabet[remainder % 62];
    }
  }
}

Fault parse_base62(std::string_view text, std::span<uint8_t> number) {
  Limbs limbs{};
  bool overflowed = false;
  for (size_t position = 0; position < text.size();) {
    uint64_t carry = 0;
    uint64_t factor = 1;
    for (; position < text.size() && factor < kChunkBase; ++position, factor *= 62) {
      const uint8_t value = digit(kDigits, text[position]);
      if (value == kNoDigit)
        return bad_character(text, position, "The digits are 0-9, A-Z and a-z.");
      carry = carry * 62 + value;
    }
    for (size_t i = number.size() / 4; i-- > 0; carry >>= 32) {
      carry += limbs[i] * factor;
      limbs[i] = static_cast<uint32_t>(carry);
    }
    overflowed |= carry != 0;
  }
  if (overflowed) return {Fault::overflow, text, "The value overflows the format's bits."};

  for (size_t i = 0; i < number.size(); ++i) {
    number[i] = static_cast<uint8_t>(limbs[i / 4] >> (24 - 8 * (i % 4)));
  }
  return {};
}

}  // namespace snowid
