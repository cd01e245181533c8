#include "pg/generator/answered.h"

#include <utility>

#include "pg/polling/holding.h"
#include "pg/support/sequence.h"

namespace snowid {
namespace {

constexpr const char* kSequence = "snowid_answered";
constexpr uint64_t kNeverPolled = 1;  // 0 means that the sequence is yet to be read

}  // namespace

uint64_t highest_answer(Oid function, size_t guard) {
  if (IsInParallelMode() || RecoveryInProgress()) return 0;
  Word& highest = ledger_answer(guard);
  if (unlikely(highest.load() == 0)) {
    const uint64_t stored_ms = read_sequence(open_sequence(kSequence, function));
    raise_word(highest, std::max(stored_ms << 16, kNeverPolled));
  }
  const uint64_t ticket = highest.load();
  return ticket == kNeverPolled ? 0 : ticket;
}

// The answer leaves the server before the transaction ends, so it cannot wait for the commit's
// flush. A poller's transaction may be read-only: this is no change to its data.
void store_answer(Oid function, int64_t time_ms) {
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
  for (size_t guard = kShapeGuards; guard < kGuards; ++guard)
    ledger_answer(guard).store(kNeverPolled);
}

}  // namespace snowid
