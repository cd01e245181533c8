#include "core/text/base32.h"

namespace snowid {
namespace {

constexpr std::string_view kUpper = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr std::string_view kLower = "0123456789abcdefghjkmnpqrstvwxyz";

// The text splits into 2 + 12 + 12 characters, so that each group fits in a word.
constexpr size_t kHead = 2;
constexpr size_t kGroup = 12;

template <size_t Length>
void print_group(const char* alphabet, uint64_t bits, char* out) {
#pragma GCC unroll 12
  for (size_t i = 0; i < Length; ++i) out[i] = alphabet[(bits >> (5 * (Length - 1 - i))) & 31];
}

// Gathers every digit into `seen`, so that the caller tests for a bad one once.
template <size_t Length>
uint64_t parse_group(const DigitTable& digits, const char* text, uint64_t& seen) {
  uint64_t bits = 0;
#pragma GCC unroll 12
  for (size_t i = 0; i < Length; ++i) {
    const uint64_t value = digit(digits, text[i]);
    seen |= value;
    bits |= value << (5 * (Length - 1 - i));
  }
  return bits;
}

}  // namespace

constexpr Base32 kUlidBase32{
    kUpper, digit_table(kUpper, kLower),
    "A ULID is 26 digits and letters other than I, L, O and U, or a UUID."};
constexpr Base32 kTypeIdBase32{
    kLower, digit_table(kLower),
    "A TypeID ends in 26 digits and lower-case letters other than i, l, o and u."};

void print_base32(const Base32& base32, const Bytes16& id, char* out) {
  const char* alphabet = base32.alphabet.data();
  const uint64_t high = high_word(id);
  const uint64_t low = low_word(id);
  print_group<kHead>(alphabet, high >> 56, out);
  print_group<kGroup>(alphabet, high << 4 | low >> 60, out + kHead);
  print_group<kGroup>(alphabet, low, out + kHead + kGroup);
}

Parsed<Bytes16> parse_base32(const Base32& base32, std::string_view text) {
  if (text.size() != kBase32Length) return Fault{Fault::length, text, base32.rule, kBase32Length};
  uint64_t seen = 0;
  const uint64_t head = parse_group<kHead>(base32.digits, text.data(), seen);
  const uint64_t middle = parse_group<kGroup>(base32.digits, text.data() + kHead, seen);
  const uint64_t tail = parse_group<kGroup>(base32.digits, text.data() + kHead + kGroup, seen);
  if (seen == kNoDigit) {
    size_t position = 0;
    while (digit(base32.digits, text[position]) != kNoDigit) ++position;
    return bad_character(text, position, base32.rule);
  }
  if (head > 0xFF) {
    return Fault{Fault::overflow, text,
                 "The first of the 26 characters is above 7, so the value overflows 128 bits."};
  }
  return from_words(head << 56 | middle >> 4, middle << 60 | tail);
}

}  // namespace snowid
