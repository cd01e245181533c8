#include "core/text/public_id.h"

#include <algorithm>

#include "core/text/base62.h"

namespace snowid {
namespace {

constexpr size_t kBlockDigits = 22;

}  // namespace

IdText print_public_id(std::string_view prefix, const PublicId& id) {
  IdText text{{}, prefix.size()};
  std::copy(prefix.begin(), prefix.end(), text.characters.begin());
  if (!prefix.empty()) text.characters[text.length++] = '_';
  char* digits = text.characters.data() + text.length;
  print_base62(Bytes<4>{0, 0, 0, static_cast<uint8_t>(id.key_number)}, {digits, 1});
  print_base62(id.block, {digits + 1, kBlockDigits});
  text.length += 1 + kBlockDigits;
  return text;
}

std::optional<PublicId> parse_public_id(std::string_view prefix, std::string_view text) {
  const size_t start = prefix.empty() ? 0 : prefix.size() + 1;
  if (text.size() != start + 1 + kBlockDigits || !text.starts_with(prefix)) return std::nullopt;
  if (!prefix.empty() && text[prefix.size()] != '_') return std::nullopt;
  const auto number = parse_base62<4>(slice(text, start, 1));
  const auto block = parse_base62<sizeof(Bytes16)>(after(text, start));
  if (!number || !block || number.value[3] == 0) return std::nullopt;
  return PublicId{number.value[3], block.value};
}

}  // namespace snowid
