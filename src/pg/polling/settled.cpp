// The reader's side of the ledger. Each answer is for the statement's snapshot, and stays the same
// for as long as that lasts. Where there is none, these fail.
#include "core/format/ulid.h"
#include "core/format/uuid.h"
#include "pg/generator/horizon_store.h"
#include "pg/generator/random_issue.h"
#include "pg/polling/snapshots.h"

namespace snowid {
namespace {

struct Answer {
  uint64_t first_unsettled;
  uint64_t lowest_worker;
};

// Invariant: a snapshot gets one answer for each guard. Each partition has its own copy of a call,
// and if the answer changed between them a scan could drop an early row and return a later one.
struct Answers {
  Snapshot snapshot;
  Answers* next;
  std::array<std::optional<Answer>, kGuards> by_guard;
};

// They are in the transaction's memory, as its snapshots are.
Answers* all_answers = nullptr;

Answers& add_answers(Snapshot snapshot) {
  if (all_answers == nullptr) {
    auto* forget = static_cast<MemoryContextCallback*>(
        MemoryContextAllocZero(TopTransactionContext, sizeof(MemoryContextCallback)));
    forget->func = [](void*) { all_answers = nullptr; };
    MemoryContextRegisterResetCallback(TopTransactionContext, forget);
  }
  all_answers = new (MemoryContextAlloc(TopTransactionContext, sizeof(Answers)))
      Answers{snapshot, all_answers};
  return *all_answers;
}

// A new snapshot often has the address of one that is gone, and then takes over its place.
Answers& answers_for(Snapshot snapshot) {
  Answers* answers = all_answers;
  while (answers != nullptr && answers->snapshot != snapshot) answers = answers->next;
  const bool is_new = mark_snapshot(snapshot);
  if (answers == nullptr) return add_answers(snapshot);
  if (is_new) answers->by_guard = {};
  return *answers;
}

[[noreturn]] void cannot_know(const char* where, const char* detail, const char* hint) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("cannot tell which IDs are settled %s", where), errdetail("%s", detail),
          errhint("%s", hint));
}

[[noreturn]] void refuse_snapshot(const char* detail) {
  cannot_know("for this snapshot", detail,
              "Try again in a new transaction, and ask for the settled ID at its start.");
}

Snapshot statement_snapshot() {
  if (IsParallelWorker()) {
    cannot_know("in a parallel worker", "Each process would give an answer of its own.",
                "Mark the calling function PARALLEL RESTRICTED.");
  }
  if (!ActiveSnapshotSet() || HistoricSnapshotActive())
    cannot_know("here", "No statement's snapshot is in use.", "Call the function in a query.");
  Snapshot snapshot = IsolationUsesXactSnapshot() ? GetTransactionSnapshot() : GetActiveSnapshot();
  if (snapshot->takenDuringRecovery) {
    cannot_know("on a standby", "Only the primary knows which transactions have made IDs.",
                "Poll on the primary.");
  }
  return snapshot;
}

// The libraries before 0.3.0 keep no holds, and a session runs the one that it first loaded.
void require_no_older_library(const AttachedLedger& attached) {
  if (!attached.older_library_was_used) return;
  cannot_know("after a library from before snowid 0.3.0 has made IDs",
              "A session may still be using it.", "Restart the server.");
}

// A transaction from before the restart that ended before the ledger was made has left no trace.
void require_recovered_holds(const AttachedLedger& attached, Snapshot snapshot,
                             const Visibility& visibility) {
  if (visibility.ended_count() < attached.recovered_at &&
      std::any_of(snapshot->xip, snapshot->xip + snapshot->xcnt, TransactionIdDidCommit))
    refuse_snapshot("A transaction prepared before the server started may have committed since.");
}

// `find_ceiling` gives the answer for a ledger with nothing in it.
template <class FindCeiling>
Answer settle(size_t guard, FindCeiling find_ceiling) {
  Snapshot snapshot = statement_snapshot();
  std::optional<Answer>& kept = answers_for(snapshot).by_guard[guard];
  if (kept) return *kept;

  const AttachedLedger& attached = attached_ledger();
  const Visibility visibility(snapshot);
  require_no_older_library(attached);
  require_recovered_holds(attached, snapshot, visibility);
  Answer ceiling{};
  const auto first = attached.ledger.first_unsettled(
      MyDatabaseId, guard, attached.entry->highest_answer[guard],
      [&] { return (ceiling = find_ceiling()).first_unsettled; },
      [&](uint64_t xid) { return visibility.sees_ended(xid); });
  if (!first) refuse_snapshot("Too many transactions have made IDs since it was taken.");
  return kept.emplace(Answer{*first, ceiling.lowest_worker});
}

struct Server {
  Oid function;

  static int64_t now_ms() { return clock_ms(); }
  int64_t floor_ms() const { return peek_horizon(function).floor_ms; }
};

// These formats have no horizon, so the ceiling is a ticket that the reader takes for itself.
template <class Format>
Datum settled_random_id(RandomFormat format) {
  const auto take_ticket = [&] { return Answer{issue_random_ticket(random_guard(format)), 0}; };
  const uint64_t ticket = settle(guard_number(format), take_ticket).first_unsettled - 1;
  return copy_to_datum(Format::from_ticket(ticket, UINT64_MAX));
}

}  // namespace

SQL_FUNCTION(snowid_snowflake_settled) {
  const Layout& layout = layout_argument(fcinfo, 0);
  const TicketShape shape = layout.shape();
  const Server server{fcinfo->flinfo->fn_oid};
  const Answer answer = settle(guard_number(shape), [&] {
    Account<Word>& account = open_account(server.function);
    return Answer{account.ceiling(shared().guards, shape, server), account.lowest_worker()};
  });
  PG_RETURN_INT64(snowflake_before(layout, answer.first_unsettled, answer.lowest_worker));
}

SQL_FUNCTION(snowid_ulid_settled) { return settled_random_id<Ulid>(RandomFormat::ulid); }
SQL_FUNCTION(snowid_uuidv7_settled) { return settled_random_id<UuidV7>(RandomFormat::uuidv7); }

}  // namespace snowid
