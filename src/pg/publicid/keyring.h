// The secrets of public IDs, in the table snowid_secrets.keys.
//
// The first key makes that table, and it is no member of the extension. So a database with no key
// has nothing that could trip a dump, a publication or an ORM, and a dump has the keys as its own.
#pragma once

#include "core/text/public_id.h"
#include "pg/publicid/cipher.h"
#include "pg/support/postgres_api.h"

namespace snowid {

struct Keyring {
  int newest;        // 0 if there is no key
  int in_use;        // the newest that is not waiting, or 0
  uint64_t numbers;  // a bit for each key
  std::array<Secret, kLastKeyNumber + 1> secrets;

  bool has(int number) const {
    return number > 0 && number <= kLastKeyNumber && (numbers >> number & 1) != 0;
  }
};

// As the active snapshot sees them, whoever the user is.
void read_keys(Keyring& keyring);

// Returns the key's number. It waits, unless no key is in use. `function` is any of the extension.
int add_key(const Secret& secret, Oid function);

// The keys after it then wait.
void use_key(int number, Oid function);

void require_key(const Keyring& keyring, int number);

}  // namespace snowid
