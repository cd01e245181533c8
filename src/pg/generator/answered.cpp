#include "pg/generator/answered.h"

#include <utility>

#include "pg/polling/holding.h"
#include "pg/support/sequence.h"

namespace snowid {
namespace {

constexpr const char* kSequence = "snowid_answered";
constexpr uint64_t kNeverPolled = 1;  // 0 means that the sequence is yet to be read

}  // namespace

uint64_t highest_answer(Oid function, RandomFormat format) {
  if (IsInParallelMode() || RecoveryInProgress()) return 0;
  Word& highest = ledger_answer(guard_number(format));
  if (unlikely(highest.load() == 0)) {
    const uint64_t stored_ms = read_sequence(open_sequence(kSequence, function));
    raise_word(highest, std::max(stored_ms << 16, kNeverPolled));
  }
  const uint64_t ticket = highest.load();
  // A cursor's answer is for one table, and can be above the ledger's.
  return ticket == kNeverPolled ? 0 : std::max(ticket, random_ceiling(format).load());
}

// The answer leaves the server before the transaction ends, so it cannot wait for the commit's
// flush. A poller's transaction may be read-only: this is no change to its data.
void store_ceiling(Oid function, RandomFormat format, uint64_t ticket) {
  raise_word(ledger_answer(guard_number(format)), kNeverPolled + 1);
  raise_word(random_ceiling(format), ticket);
  const auto time_ms = static_cast<int64_t>(ticket >> 16);
  const Oid sequence = open_sequence(kSequence, function);
  if (!OidIsValid(sequence) || IsInParallelMode()) return;
  LockRelationOid(sequence, ShareUpdateExclusiveLock);
  if (read_sequence(sequence) <= time_ms) {
    const bool was_read_only = std::exchange(XactReadOnly, false);
    write_sequence(sequence, time_ms + kAnswerLeadMs);
    XactReadOnly = was_read_only;
    XLogFlush(XactLastRecEnd);
  }
  UnlockRelationOid(sequence, ShareUpdateExclusiveLock);
}

void forget_answers(Oid function) {
  write_sequence(open_sequence(kSequence, function), 0);
  for (const RandomFormat format : {RandomFormat::ulid, RandomFormat::uuidv7}) {
    ledger_answer(guard_number(format)).store(kNeverPolled);
    random_ceiling(format).store(0);
  }
}

}  // namespace snowid
