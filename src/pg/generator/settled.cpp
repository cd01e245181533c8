#include "pg/generator/settled.h"

#include "pg/generator/horizon_store.h"
#include "pg/generator/older_library.h"
#include "pg/generator/random_issue.h"
#include "pg/generator/snapshots.h"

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

void require_no_older_library(const AttachedLedger& attached, Oid function,
                              const Visibility& visibility) {
  if (const char* writer = find_older_writer(attached, function)) {
    cannot_know("while an older library of snowid may be in use", writer,
                "End the sessions and the prepared transactions from before the upgrade.");
  }
  if (visibility.ended_count() < attached.entry->older_library_gone)
    refuse_snapshot("A session with an older library of snowid may have committed since.");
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
Answer settle(Oid function, size_t guard, FindCeiling find_ceiling) {
  Snapshot snapshot = statement_snapshot();
  std::optional<Answer>& kept = answers_for(snapshot).by_guard[guard];
  if (kept) return *kept;

  const AttachedLedger& attached = attached_ledger();
  const Visibility visibility(snapshot);
  require_no_older_library(attached, function, visibility);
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

}  // namespace

int64_t settled_snowflake(FunctionCallInfo fcinfo, const Layout& layout) {
  const TicketShape shape = layout.shape();
  const Server server{fcinfo->flinfo->fn_oid};
  const Answer answer = settle(server.function, guard_number(shape), [&] {
    Account<Word>& account = open_account(server.function);
    return Answer{account.ceiling(shared().guards, shape, server), account.lowest_worker()};
  });
  return snowflake_before(layout, answer.first_unsettled, answer.lowest_worker);
}

// These formats have no horizon, so the ceiling is a ticket that the reader takes for itself.
uint64_t settled_random_ticket(FunctionCallInfo fcinfo, RandomFormat format) {
  const auto take_ticket = [&] { return Answer{issue_random_ticket(random_guard(format)), 0}; };
  return settle(fcinfo->flinfo->fn_oid, guard_number(format), take_ticket).first_unsettled - 1;
}

}  // namespace snowid
