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
  Word older_library_gone;  // the count of ended transactions at that time, or 0
  std::atomic<bool> older_writer_was_found;
};

// One backend's view of the segment.
struct AttachedLedger {
  ServerLedger ledger;
  ServerLedger::Hold* hold;
  DatabaseEntry* entry;
  // The count of ended transactions when the ledger had read those that a restart left prepared.
  uint64_t recovered_at;
  // By hold. Backends from before the ledger, if a library without one has made IDs on this server.
  std::span<std::atomic<int>> doubtful_pids;
};

// Not during recovery.
const AttachedLedger& attached_ledger();

// To be called before any ID that is made with no ledger, which would look like an older library's.
void note_library();

// The account of this database, opened if need be. `function` is any function of the extension.
Account<Word>& open_account(Oid function);

void reserve_ledger();

}  // namespace snowid
