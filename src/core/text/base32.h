// 128 bits as 26 characters of Crockford's base32, the text of ULIDs and TypeIDs.
#pragma once

#include "core/bytes.h"
#include "core/text/parsing.h"

namespace snowid {

constexpr size_t kBase32Length = 26;

struct Base32 {
  std::string_view alphabet;
  DigitTable digits;
  const char* rule;
};

extern const Base32 kUlidBase32;    // prints upper case, reads both
extern const Base32 kTypeIdBase32;  // lower case only

// Writes kBase32Length characters.
void print_base32(const Base32& base32, const Bytes16& id, char* out);
Parsed<Bytes16> parse_base32(const Base32& base32, std::string_view text);

}  // namespace snowid
