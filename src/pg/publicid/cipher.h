// The cipher of public IDs, from OpenSSL: AES-128 on one block, under the first 16 bytes of
// HMAC-SHA256(secret, prefix).
#pragma once

#include <string_view>

#include "core/bytes.h"

namespace snowid {

using Secret = Bytes<32>;

enum class Direction : uint8_t { decrypt, encrypt };

Bytes16 run_cipher(const Secret& secret, std::string_view prefix, Direction direction,
                   const Bytes16& block);

}  // namespace snowid
