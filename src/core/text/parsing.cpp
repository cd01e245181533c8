#include "core/text/parsing.h"

#include <charconv>

namespace snowid {

std::string_view trim_spaces(std::string_view text) {
  static constexpr std::string_view kSpaces[] = {
      " ", "\t", "\r", "\n", "\f", "\v",
      // In UTF-8: no-break spaces, spaces of no width and the byte-order mark.
      "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8B", "\xE2\x81\xA0", "\xEF\xBB\xBF",
      // Unicode's direction marks, embeddings, overrides and isolates.
      "\xD8\x9C", "\xE2\x80\x8E", "\xE2\x80\x8F", "\xE2\x80\xAA", "\xE2\x80\xAB", "\xE2\x80\xAC",
      "\xE2\x80\xAD", "\xE2\x80\xAE", "\xE2\x81\xA6", "\xE2\x81\xA7", "\xE2\x81\xA8",
      "\xE2\x81\xA9"};
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

Parsed<int64_t> parse_decimal(std::string_view text) {
  constexpr const char* kRule = "The value is a whole number of up to 19 decimal digits.";
  constexpr size_t kLongest = 32;  // leaves room for zero padding
  const size_t first_digit = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (text.size() == first_digit || text.size() > kLongest)
    return Fault{Fault::length, text, kRule};
  const size_t stray = text.find_first_not_of("0123456789", first_digit);
  if (stray != std::string_view::npos) return bad_character(text, stray, kRule);

  int64_t value = 0;
  const char* start = text.data() + (text.starts_with('+') ? 1 : 0);
  if (std::from_chars(start, text.data() + text.size(), value).ec != std::errc{}) {
    return Fault{Fault::overflow, text, "The value must fit in a bigint."};
  }
  return value;
}

}  // namespace snowid
