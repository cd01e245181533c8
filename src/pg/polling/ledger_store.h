// The ledger's shared memory. It is sized by the number of backends, so it is a dynamic segment.
#pragma once

#include <atomic>

#include "core/settled/account.h"
#include "pg/support/postgres_api.h"

namespace snowid {

// As with Shared, all these bytes are a format that libraries of two versions may use together.
using Word = std::atomic<uint64_t>;
using ServerLedger = Ledger<Word, 32768>;

struct DatabaseEntry {
  Oid database;
  Account<Word> account;
  std::array<Word, kGuards> highest_answer;
  std::array<Word, 2> reserved;  // 0.3.0 writes here
};

// One backend's view of the segment.
struct AttachedLedger {
  ServerLedger ledger;
  ServerLedger::Hold* hold;
  DatabaseEntry* entry;
  // The count of ended transactions when the ledger had read those that a restart left prepared.
  uint64_t recovered_at;
  bool older_library_was_used;  // it has made IDs on this server, with no ledger
};

// Not during recovery.
const AttachedLedger& attached_ledger();

// To be called before any ID that is made with no ledger, which would look like an older library's.
void note_library();

// The account of this database, opened if need be. `function` is any function of the extension.
Account<Word>& open_account(Oid function);

void reserve_ledger();

}  // namespace snowid
