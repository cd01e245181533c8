// The text of each format. The parsers take text that is already trimmed.
#pragma once

#include "core/format/ksuid.h"
#include "core/format/layout.h"
#include "core/text/parsing.h"

namespace snowid {

// Long enough for a TypeID with the longest prefix.
struct IdText {
  std::array<char, 90> characters;
  size_t length;

  std::string_view view() const { return {characters.data(), length}; }
};

// Every spelling that the type uuid reads, and hexadecimal digits after \x or 0x.
Parsed<Bytes16> parse_uuid(std::string_view text);

// Takes the UUID spelling too.
Parsed<Bytes16> parse_ulid(std::string_view text);
IdText print_ulid(const Bytes16& id);

// MongoDB's: | Unix seconds: 32 | random for each process: 40 | counter: 24 |
using ObjectId = Bytes<12>;
Parsed<ObjectId> parse_objectid(std::string_view text);

IdText print_ksuid(const Ksuid::Id& id);
Parsed<Ksuid::Id> parse_ksuid(std::string_view text);

IdText print_flake(const Bytes16& id);
Parsed<Bytes16> parse_flake(std::string_view text);

size_t shortid_length(const Layout& layout);
IdText print_shortid(const Layout& layout, int64_t id);
Parsed<int64_t> parse_shortid(const Layout& layout, std::string_view text);

struct TypeId {
  std::string_view prefix;
  Bytes16 uuid;
};

Parsed<std::string_view> parse_typeid_prefix(std::string_view text);
// The prefix must have passed parse_typeid_prefix.
IdText print_typeid(const TypeId& id);
Parsed<TypeId> parse_typeid(std::string_view text);

}  // namespace snowid
