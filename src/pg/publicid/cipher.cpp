#include "pg/publicid/cipher.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "core/text/id_text.h"
#include "pg/support/postgres_api.h"

namespace snowid {
namespace {

// Setting a cipher up costs as much as fifty blocks. An entry is found by the secret itself, so
// none can go stale.
struct Prepared {
  Secret secret;
  IdText prefix;
  Direction direction;
  bool ready;
  EVP_CIPHER_CTX* context;
};
std::array<Prepared, 32> prepared;
size_t next_to_replace = 0;

void require(bool succeeded) {
  if (!succeeded)
    ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR),
            errmsg("OpenSSL could not run the cipher of public IDs"));
}

EVP_CIPHER_CTX* context_for(const Secret& secret, std::string_view prefix, Direction direction) {
  for (const Prepared& entry : prepared) {
    if (entry.ready && entry.direction == direction && entry.prefix.view() == prefix &&
        entry.secret == secret)
      return entry.context;
  }
  Prepared& entry = prepared[next_to_replace++ % prepared.size()];
  entry = {secret,
           {{}, prefix.size()},
           direction,
           false,
           entry.context != nullptr ? entry.context : EVP_CIPHER_CTX_new()};
  std::copy(prefix.begin(), prefix.end(), entry.prefix.characters.begin());

  Bytes<32> key;
  require(entry.context != nullptr &&
          HMAC(EVP_sha256(), secret.data(), secret.size(),
               reinterpret_cast<const uint8_t*>(prefix.data()), prefix.size(), key.data(),
               nullptr) != nullptr &&
          EVP_CipherInit_ex(entry.context, EVP_aes_128_ecb(), nullptr, key.data(), nullptr,
                            static_cast<int>(direction)) == 1 &&
          EVP_CIPHER_CTX_set_padding(entry.context, 0) == 1);
  entry.ready = true;
  return entry.context;
}

}  // namespace

Bytes16 run_cipher(const Secret& secret, std::string_view prefix, Direction direction,
                   const Bytes16& block) {
  Bytes16 result;
  int length = 0;
  require(EVP_CipherUpdate(context_for(secret, prefix, direction), result.data(), &length,
                           block.data(), block.size()) == 1 &&
          length == sizeof result);
  return result;
}

}  // namespace snowid
