// The text of a public ID: | prefix | _ | key number: 1 base62 digit | block: 22 base62 digits |
#pragma once

#include <optional>

#include "core/text/id_text.h"

namespace snowid {

constexpr int kLastKeyNumber = 61;

struct PublicId {
  int key_number;  // from 1
  Bytes16 block;
};

// The prefix must have passed parse_typeid_prefix.
IdText print_public_id(std::string_view prefix, const PublicId& id);
std::optional<PublicId> parse_public_id(std::string_view prefix, std::string_view text);

}  // namespace snowid
