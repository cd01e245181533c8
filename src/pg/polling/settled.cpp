// The reader's side of the ledger. Each answer is for the statement's snapshot, and stays the same
// for as long as that lasts. Where there is none, these fail.
#include "core/format/ulid.h"
#include "core/format/uuid.h"
#include "pg/generator/answered.h"
#include "pg/generator/horizon_store.h"
#include "pg/generator/random_issue.h"
#include "pg/polling/partition_sets.h"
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
  List* planned_right;  // fingerprints of partitions, by whether they still held
  List* planned_wrong;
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
  if (is_new) *answers = {snapshot, answers->next};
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

// A VOLATILE function takes a newer snapshot than the query that calls it, so the answer is for the
// oldest that any open query has. The server keeps those in a heap, which ours leads to.
Snapshot oldest_around(Snapshot own) {
  if (IsolationUsesXactSnapshot()) return own;
  Snapshot registered = RegisterSnapshot(own);
  const pairingheap_node* root = &registered->ph_node;
  while (root->prev_or_parent != nullptr) root = root->prev_or_parent;
  Snapshot oldest = own;
  List* nodes = list_make1(const_cast<pairingheap_node*>(root));
  for (int i = 0; i < list_length(nodes); ++i) {
    auto* node = static_cast<pairingheap_node*>(list_nth(nodes, i));
    auto* other =
        reinterpret_cast<Snapshot>(reinterpret_cast<char*>(node) - offsetof(SnapshotData, ph_node));
    if (other->copied && other != own &&
        Visibility(other).ended_count() < Visibility(oldest).ended_count())
      oldest = other;
    for (pairingheap_node* next : {node->first_child, node->next_sibling})
      if (next != nullptr) nodes = lappend(nodes, next);
  }
  list_free(nodes);
  UnregisterSnapshot(registered);
  return oldest;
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
Answer read_ledger(Snapshot snapshot, size_t guard, bool with_tied, FindCeiling find_ceiling) {
  const AttachedLedger& attached = attached_ledger();
  const Visibility visibility(snapshot);
  require_no_older_library(attached);
  require_recovered_holds(attached, snapshot, visibility);
  Answer ceiling{};
  Word unshared{};
  const auto first = attached.ledger.first_unsettled(
      MyDatabaseId, guard, with_tied ? attached.entry->highest_answer[guard] : unshared,
      [&] { return (ceiling = find_ceiling()).first_unsettled; },
      [&](uint64_t xid) { return visibility.sees_ended(xid); }, with_tied);
  if (!first) refuse_snapshot("Too many transactions have made IDs since it was taken.");
  // A later statement must be planned with the partitions that hold the settled rows.
  AcceptInvalidationMessages();
  return {*first, ceiling.lowest_worker};
}

// What a user's call gives, or what a cursor's next statement may rely on.
enum class Scope : uint8_t { statement, database, one_table };

template <class FindCeiling>
Answer settle(Scope scope, size_t guard, FindCeiling find_ceiling) {
  Snapshot own = statement_snapshot();
  if (scope != Scope::statement)
    return read_ledger(own, guard, scope == Scope::database, find_ceiling);
  std::optional<Answer>& kept = answers_for(own).by_guard[guard];
  if (kept) return *kept;
  Snapshot oldest = oldest_around(own);
  std::optional<Answer>& outer = answers_for(oldest).by_guard[guard];
  if (!outer) outer = read_ledger(oldest, guard, true, find_ceiling);
  kept = outer;
  return *kept;
}

struct Server {
  Oid function;

  static int64_t now_ms() { return clock_ms(); }
  int64_t floor_ms() const { return peek_horizon(function).floor_ms; }
};

int64_t settled_snowflake(Scope scope, Oid function, const Layout& layout) {
  const TicketShape shape = layout.shape();
  const Answer answer = settle(scope, guard_number(shape), [&] {
    Account<Word>& account = open_account(function);
    return Answer{account.ceiling(shared().guards, shape, Server{function}),
                  account.lowest_worker()};
  });
  return snowflake_before(layout, answer.first_unsettled, answer.lowest_worker);
}

// These formats have no horizon, so the ceiling is a ticket that the reader takes for itself.
template <class Format>
Datum settled_random_id(Scope scope, Oid function, RandomFormat format) {
  highest_answer(function, format);  // before the ledger reads it
  const auto take_ticket = [&] {
    const uint64_t ticket =
        issue_above_answers(function, format, issue_random_ticket(random_guard(format)));
    store_ceiling(function, format, ticket);
    return Answer{ticket, 0};
  };
  const uint64_t ticket = settle(scope, guard_number(format), take_ticket).first_unsettled - 1;
  return copy_to_datum(Format::from_ticket(ticket, UINT64_MAX));
}

}  // namespace

SQL_FUNCTION(snowid_snowflake_settled) {
  PG_RETURN_INT64(
      settled_snowflake(Scope::statement, fcinfo->flinfo->fn_oid, layout_argument(fcinfo, 0)));
}

SQL_FUNCTION(snowid_ulid_settled) {
  return settled_random_id<Ulid>(Scope::statement, fcinfo->flinfo->fn_oid, RandomFormat::ulid);
}

SQL_FUNCTION(snowid_uuidv7_settled) {
  return settled_random_id<UuidV7>(Scope::statement, fcinfo->flinfo->fn_oid, RandomFormat::uuidv7);
}

// For a cursor, as text. See _snowid_bounds in cursors/poll.sql.
SQL_FUNCTION(snowid_bounds) {
  const Oid function = fcinfo->flinfo->fn_oid;
  const std::string_view format = PG_ARGISNULL(2) ? "" : text_argument(fcinfo, 2);
  const auto bound = [&](Scope scope) {
    if (!PG_ARGISNULL(3))
      return text_datum(
          psprintf(INT64_FORMAT, settled_snowflake(scope, function, layout_argument(fcinfo, 3))));
    const Datum id = format == "ulid"
                         ? settled_random_id<Ulid>(scope, function, RandomFormat::ulid)
                         : settled_random_id<UuidV7>(scope, function, RandomFormat::uuidv7);
    return text_datum(DatumGetCString(DirectFunctionCall1(uuid_out, id)));
  };
  return row_datum(fcinfo, {bound(Scope::database), bound(Scope::one_table), std::nullopt});
}

// Whether a query's tables still have the partitions that it was planned with. Like the bound, this
// has one answer for each snapshot.
SQL_FUNCTION(snowid_has_planned_partitions) {
  Answers& answers = answers_for(statement_snapshot());
  const Oid planned = PG_GETARG_OID(1);
  if (list_member_oid(answers.planned_right, planned)) PG_RETURN_BOOL(true);
  if (list_member_oid(answers.planned_wrong, planned)) PG_RETURN_BOOL(false);
  AcceptInvalidationMessages();
  const auto* tables = reinterpret_cast<const oidvector*>(PG_GETARG_POINTER(0));
  List* roots = NIL;
  for (int i = 0; i < tables->dim1; ++i) roots = lappend_oid(roots, tables->values[i]);
  const bool holds = partition_set_of(roots).fingerprint == planned;
  List*& verdicts = holds ? answers.planned_right : answers.planned_wrong;
  MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
  verdicts = lappend_oid(verdicts, planned);
  MemoryContextSwitchTo(outer);
  PG_RETURN_BOOL(holds);
}

}  // namespace snowid
