// What the parsers share: their result, and the clean-up of pasted text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace snowid {

struct Fault {
  enum Kind : uint8_t { none, length, character, overflow, word, missing };

  Kind kind = none;
  std::string_view part = {};  // the piece of the input at fault
  const char* rule = "";       // a sentence on what would be right
  size_t wanted_length = 0;    // 0 where several lengths would do
};

template <class Value>
struct Parsed {
  Parsed(Value parsed) : value(parsed) {}
  Parsed(Fault found) : fault(found) {}
  explicit operator bool() const { return fault.kind == Fault::none; }

  Value value{};
  Fault fault;
};

// string_view::substr can throw, which would pull in libstdc++.
constexpr std::string_view slice(std::string_view text, size_t start, size_t length) {
  return {text.data() + start, length};
}
constexpr std::string_view after(std::string_view text, size_t position) {
  return slice(text, position + 1, text.size() - position - 1);
}

constexpr Fault bad_character(std::string_view text, size_t position, const char* rule) {
  return {Fault::character, slice(text, position, 1), rule};
}

// Maps each character to its value as a digit.
using DigitTable = std::array<uint8_t, 256>;
constexpr uint8_t kNoDigit = 0xFF;

constexpr DigitTable digit_table(std::string_view alphabet, std::string_view other_case = {}) {
  DigitTable table{};
  table.fill(kNoDigit);
  for (const std::string_view digits : {alphabet, other_case}) {
    for (size_t value = 0; value < digits.size(); ++value) {
      table[static_cast<uint8_t>(digits[value])] = static_cast<uint8_t>(value);
    }
  }
  return table;
}

constexpr uint8_t digit(const DigitTable& table, char character) {
  return table[static_cast<uint8_t>(character)];
}

std::string_view trim_spaces(std::string_view text);

// Drops the spaces around an ID, and the invisible marks that web pages and spreadsheets add.
inline std::string_view trim(std::string_view text) {
  const auto visible = [](char character) { return character > ' ' && character <= '~'; };
  return !text.empty() && visible(text.front()) && visible(text.back()) ? text : trim_spaces(text);
}

Parsed<int64_t> parse_decimal(std::string_view text);

}  // namespace snowid
