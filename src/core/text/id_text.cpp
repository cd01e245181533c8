#include "core/text/id_text.h"

#include <algorithm>

#include "core/text/base32.h"
#include "core/text/base62.h"

namespace snowid {
namespace {

constexpr size_t kUuidDigits = 32;
constexpr size_t kLongestUuid = kUuidDigits + 7 + 2;  // with every hyphen, and braces
constexpr size_t kKsuidLength = 27;
constexpr size_t kLongestFlake = 22;
constexpr size_t kLongestPrefix = 63;

IdText base62_text(std::span<const uint8_t> number, size_t length) {
  IdText text{{}, length};
  print_base62(number, {text.characters.data(), length});
  return text;
}

// As in the type uuid, a hyphen may follow any group of four digits.
template <size_t Size>
Parsed<Bytes<Size>> parse_hex(std::string_view text, const char* rule) {
  static constexpr DigitTable kHex = digit_table("0123456789abcdef", "0123456789ABCDEF");
  Bytes<Size> bytes{};
  size_t position = 0;
  for (size_t count = 0; count < 2 * Size; ++count, ++position) {
    if (count > 0 && count % 4 == 0 && position < text.size() && text[position] == '-') ++position;
    if (position == text.size()) return Fault{Fault::length, text, rule};
    const uint8_t value = digit(kHex, text[position]);
    if (value == kNoDigit) return bad_character(text, position, rule);
    bytes[count / 2] = static_cast<uint8_t>(bytes[count / 2] << 4 | value);
  }
  if (position < text.size()) return Fault{Fault::length, text, rule};
  return bytes;
}

}  // namespace

Parsed<Bytes16> parse_uuid(std::string_view text) {
  constexpr const char* kRule =
      "A UUID is 32 hexadecimal digits, with hyphens only between groups of four.";
  if (text.starts_with('{') && text.ends_with('}')) {
    text = slice(text, 1, text.size() - 2);
  } else if (text.starts_with("\\x") || text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
  }
  return parse_hex<sizeof(Bytes16)>(text, kRule);
}

Parsed<Bytes16> parse_ulid(std::string_view text) {
  const bool uuid_sized = text.size() >= kUuidDigits && text.size() <= kLongestUuid;
  return uuid_sized ? parse_uuid(text) : parse_base32(kUlidBase32, text);
}

IdText print_ulid(const Bytes16& id) {
  IdText text{{}, kBase32Length};
  print_base32(kUlidBase32, id, text.characters.data());
  return text;
}

Parsed<ObjectId> parse_objectid(std::string_view text) {
  constexpr const char* kRule = "An ObjectId is 24 hexadecimal digits.";
  constexpr size_t kDigits = 2 * sizeof(ObjectId);
  constexpr std::string_view kWrapper = "ObjectId(";  // as MongoDB's shell prints one, in quotes
  if (text.starts_with(kWrapper) && text.ends_with(')') &&
      text.size() == kWrapper.size() + kDigits + 3) {
    text = slice(text, kWrapper.size() + 1, kDigits);
  }
  if (text.size() != kDigits) return Fault{Fault::length, text, kRule, kDigits};
  return parse_hex<sizeof(ObjectId)>(text, kRule);
}

IdText print_ksuid(const Ksuid::Id& id) { return base62_text(id, kKsuidLength); }

Parsed<Ksuid::Id> parse_ksuid(std::string_view text) {
  if (text.size() != kKsuidLength) {
    return Fault{Fault::length, text, "A KSUID is 27 digits and letters.", kKsuidLength};
  }
  return parse_base62<sizeof(Ksuid::Id)>(text);
}

IdText print_flake(const Bytes16& id) {
  IdText text = base62_text(id, kLongestFlake);
  const size_t padding = std::min(text.view().find_first_not_of('0'), kLongestFlake - 1);
  text.length -= padding;
  std::memmove(text.characters.data(), text.characters.data() + padding, text.length);
  return text;
}

Parsed<Bytes16> parse_flake(std::string_view text) {
  if (text.empty() || text.size() > kLongestFlake) {
    return Fault{Fault::length, text, "A Flake is 1 to 22 digits and letters."};
  }
  return parse_base62<sizeof(Bytes16)>(text);
}

size_t shortid_length(const Layout& layout) {
  size_t length = 1;
  for (int64_t rest = layout.highest_id(); rest >= 62; rest /= 62) ++length;
  return length;
}

IdText print_shortid(const Layout& layout, int64_t id) {
  Bytes<8> number;
  store_word(number.data(), id);
  return base62_text(number, shortid_length(layout));
}

Parsed<int64_t> parse_shortid(const Layout& layout, std::string_view text) {
  const size_t length = shortid_length(layout);
  if (text.size() != length) {
    return Fault{Fault::length, text, "The layout sets the length of a short ID.", length};
  }
  const auto number = parse_base62<8>(text);
  if (!number) return number.fault;
  const auto id = static_cast<int64_t>(load_word(number.value.data()));
  if (!layout.holds(id)) return Fault{Fault::overflow, text, "The value overflows the layout."};
  return id;
}

Parsed<std::string_view> parse_typeid_prefix(std::string_view text) {
  constexpr const char* kRule =
      "A prefix is up to 63 lower-case letters a-z, with underscores only between them.";
  if (text.size() > kLongestPrefix) return Fault{Fault::length, text, kRule};
  for (size_t position = 0; position < text.size(); ++position) {
    const bool letter = text[position] >= 'a' && text[position] <= 'z';
    const bool inner_underscore =
        text[position] == '_' && position > 0 && position + 1 < text.size();
    if (!letter && !inner_underscore) return bad_character(text, position, kRule);
  }
  return text;
}

IdText print_typeid(const TypeId& id) {
  IdText text{{}, id.prefix.size()};
  std::copy(id.prefix.begin(), id.prefix.end(), text.characters.begin());
  if (!id.prefix.empty()) text.characters[text.length++] = '_';
  print_base32(kTypeIdBase32, id.uuid, text.characters.data() + text.length);
  text.length += kBase32Length;
  return text;
}

Parsed<TypeId> parse_typeid(std::string_view text) {
  const size_t separator = text.rfind('_');
  if (separator == 0) return bad_character(text, 0, "An empty prefix takes no underscore.");
  const bool prefixed = separator != std::string_view::npos;
  const auto prefix = parse_typeid_prefix(slice(text, 0, prefixed ? separator : 0));
  if (!prefix) return prefix.fault;
  const auto uuid = parse_base32(kTypeIdBase32, prefixed ? after(text, separator) : text);
  if (!uuid) return uuid.fault;
  return TypeId{prefix.value, uuid.value};
}

}  // namespace snowid
