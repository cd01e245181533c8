// The server's headers, and all that differs between its versions.
//
// ereport() jumps over C++ destructors, so only trivially destructible values may be alive across
// a call into the server. Include this after the core's headers, as port.h redefines printf.
#pragma once

#include <initializer_list>
#include <new>
#include <optional>
#include <string_view>

#include "core/bytes.h"

extern "C" {
#include <postgres.h>

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 200000
#error "snowid needs PostgreSQL 14 to 19"
#endif
#if SIZEOF_VOID_P < 8
#error "snowid needs a 64-bit platform"
#endif

#if PG_VERSION_NUM < 160000
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#endif

#include <access/brin_internal.h>
#include <access/detoast.h>
#include <access/genam.h>
#include <access/gist.h>
#include <access/htup_details.h>
#include <access/parallel.h>
#include <access/relation.h>
#include <access/stratnum.h>
#include <access/table.h>
#include <access/tableam.h>
#include <access/transam.h>
#include <access/twophase.h>
#include <access/xact.h>
#include <access/xlog.h>
#include <access/xloginsert.h>
#include <catalog/dependency.h>
#include <catalog/indexing.h>
#include <catalog/namespace.h>
#include <catalog/partition.h>
#include <catalog/pg_am.h>
#include <catalog/pg_attrdef.h>
#include <catalog/pg_authid.h>
#include <catalog/pg_class.h>
#include <catalog/pg_collation.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_control.h>
#include <catalog/pg_database.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_language.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_operator.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_rewrite.h>
#include <catalog/pg_sequence.h>
#include <catalog/pg_statistic.h>
#include <catalog/pg_subscription_rel.h>
#include <catalog/pg_type.h>
#include <commands/matview.h>
#include <commands/sequence.h>
#include <common/hashfn.h>
#include <executor/executor.h>
#include <executor/spi.h>
#include <fmgr.h>
#include <funcapi.h>
#include <libpq/pqformat.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>
#include <optimizer/appendinfo.h>
#include <optimizer/clauses.h>
#include <optimizer/optimizer.h>
#include <optimizer/pathnode.h>
#include <optimizer/paths.h>
#include <optimizer/plancat.h>
#include <optimizer/restrictinfo.h>
#include <parser/parsetree.h>
#include <parser/scansup.h>
#include <partitioning/partdesc.h>
#include <portability/instr_time.h>
#include <postmaster/postmaster.h>
#include <replication/walsender.h>
#include <storage/bufmgr.h>
#include <storage/dsm.h>
#include <storage/ipc.h>
#include <storage/latch.h>
#include <storage/lmgr.h>
#include <storage/lwlock.h>
#include <storage/proc.h>
#include <storage/procarray.h>
#include <storage/shmem.h>
#include <storage/spin.h>
#include <tcop/pquery.h>
#include <tcop/utility.h>
#include <utils/acl.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/date.h>
#include <utils/datetime.h>
#include <utils/fmgroids.h>
#include <utils/guc.h>
#include <utils/guc_tables.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/numeric.h>
#include <utils/selfuncs.h>
#include <utils/snapmgr.h>
#include <utils/sortsupport.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
#include <utils/typcache.h>
#include <utils/wait_event.h>
#if PG_VERSION_NUM >= 170000
#include <nodes/miscnodes.h>
#include <storage/dsm_registry.h>
#endif
}

// Defines an entry point. The JIT must not inline one, as it cannot link to our hidden symbols.
#define SQL_FUNCTION(name)                  \
  extern "C" {                              \
  PGDLLEXPORT Datum name(PG_FUNCTION_ARGS); \
  PG_FUNCTION_INFO_V1(name);                \
  }                                         \
  extern "C" pg_noinline Datum name([[maybe_unused]] PG_FUNCTION_ARGS)

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved EmitWarningsOnPlaceholders
#endif
#if PG_VERSION_NUM < 160000
#define errsave(context, ...)    \
  do {                           \
    (void)(context);             \
    ereport(ERROR, __VA_ARGS__); \
  } while (0)
#endif

#if PG_VERSION_NUM >= 190000
// The server's own does not take nullptr.
#undef PointerGetDatum
#define PointerGetDatum(pointer) reinterpret_cast<Datum>(static_cast<const void*>(pointer))
#endif

// Minor releases before November 2024 lack it.
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL 0
#endif

namespace snowid {

// For the server's tree walkers, whose callback had no prototype before 16.
inline auto as_walker(bool (*walker)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
  return walker;
#else
  return reinterpret_cast<bool (*)()>(reinterpret_cast<void (*)()>(walker));
#endif
}

inline auto as_mutator(Node* (*mutator)(Node*, void*)) {
#if PG_VERSION_NUM >= 160000
  return mutator;
#else
  return reinterpret_cast<Node* (*)()>(reinterpret_cast<void (*)()>(mutator));
#endif
}

inline bool is_descending(const PathKey* order) {
#if PG_VERSION_NUM >= 180000
  return order->pk_cmptype == COMPARE_GT;
#else
  return order->pk_strategy == BTGreaterStrategyNumber;
#endif
}

// From 18 on, NOT NULL may be NOT VALID.
inline bool may_be_null(Oid relation, AttrNumber column) {
  Relation table = table_open(relation, NoLock);
#if PG_VERSION_NUM >= 180000
  const bool nullable = TupleDescCompactAttr(RelationGetDescr(table), column - 1)->attnullability !=
                        ATTNULLABLE_VALID;
#else
  const bool nullable = !TupleDescAttr(RelationGetDescr(table), column - 1)->attnotnull;
#endif
  table_close(table, NoLock);
  return nullable;
}

// The expressions of GROUP BY, which have a range table entry of their own since 18.
inline List* grouped_expressions([[maybe_unused]] const RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 180000
  return entry->groupexprs;
#else
  return NIL;
#endif
}

inline bool owns_current_database() {
#if PG_VERSION_NUM >= 160000
  return object_ownercheck(DatabaseRelationId, MyDatabaseId, GetUserId());
#else
  return pg_database_ownercheck(MyDatabaseId, GetUserId());
#endif
}

inline bool may_execute(Oid function) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
  return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

// Sees placeholders too.
inline GucSource setting_source(const char* name) {
#if PG_VERSION_NUM >= 160000
  const config_generic* setting = find_option(name, false, true, ERROR);
  return setting != nullptr ? setting->source : PGC_S_DEFAULT;
#else
  for (int i = 0; i < GetNumConfigOptions(); ++i) {
    const config_generic* setting = get_guc_variables()[i];
    if (pg_strcasecmp(setting->name, name) == 0) return setting->source;
  }
  return PGC_S_DEFAULT;
#endif
}

// Not during recovery.
inline TimeLineID current_timeline() {
#if PG_VERSION_NUM >= 150000
  return GetWALInsertionTimeLine();
#else
  return ThisTimeLineID;
#endif
}

// A prepared transaction that recovery has restored has its xid for a virtual one.
inline TransactionId recovered_xid(const LockInstanceData& lock) {
#if PG_VERSION_NUM >= 170000
  return lock.vxid.localTransactionId;
#else
  return lock.lxid;
#endif
}

// Marks a statement's snapshot, and says whether it had no mark yet. The server zeroes this field
// in each copy that it makes for a statement, and reads it only in the originals.
inline bool mark_snapshot(Snapshot snapshot) {
  Assert(snapshot->copied);
  const bool is_new = snapshot->snapXactCompletionCount == 0;
  snapshot->snapXactCompletionCount = 1;
  return is_new;
}

inline uint32 clock_wait_event() {
#if PG_VERSION_NUM >= 170000
  static uint32 event = 0;
  if (event == 0) event = WaitEventExtensionNew("SnowidClock");
  return event;
#else
  return PG_WAIT_EXTENSION;
#endif
}

// The sort has a faster path for the server's own comparator, where there is one.
#if PG_VERSION_NUM >= 150000
constexpr auto compare_unsigned_datums = ssup_datum_unsigned_cmp;
#else
inline int compare_unsigned_datums(Datum left, Datum right, SortSupport /*unused*/) {
  return static_cast<int>(left > right) - static_cast<int>(left < right);
}
#endif

inline int new_lock_tranche([[maybe_unused]] const char* name) {
#if PG_VERSION_NUM >= 190000
  return LWLockNewTrancheId(name);
#else
  return LWLockNewTrancheId();
#endif
}

inline TableScanDesc scan_table(Relation table) {
#if PG_VERSION_NUM >= 190000
  return table_beginscan(table, GetActiveSnapshot(), 0, nullptr, SO_NONE);
#else
  return table_beginscan(table, GetActiveSnapshot(), 0, nullptr);
#endif
}

// Calls one of the server's conversions between times, so that it overflows to an infinity.
#if PG_VERSION_NUM >= 190000
#define SATURATED(conversion, value)                                     \
  [&] {                                                                  \
    ErrorSaveContext overflow{T_ErrorSaveContext};                       \
    return conversion##_safe(value, reinterpret_cast<Node*>(&overflow)); \
  }()
#else
#define SATURATED(conversion, value)                    \
  [&] {                                                 \
    int overflow = 0;                                   \
    return conversion##_opt_overflow(value, &overflow); \
  }()
#endif

// Whether its own conditions leave a table at most one row.
inline bool has_one_row(PlannerInfo* root, RelOptInfo* table) {
#if PG_VERSION_NUM >= 190000
  return relation_has_unique_index_for(root, table, NIL, nullptr);
#else
  return relation_has_unique_index_for(root, table, NIL, NIL, NIL);
#endif
}

inline AppendPath* ordered_append(PlannerInfo* root, RelOptInfo* rel, List* paths, List* order,
                                  double rows) {
#if PG_VERSION_NUM >= 190000
  return create_append_path(root, rel, {paths, NIL, NIL}, order, nullptr, 0, false, rows);
#else
  return create_append_path(root, rel, paths, NIL, order, nullptr, 0, false, rows);
#endif
}

// Has the planner call `Hook` when it has read a table's description.
template <void (*Hook)(PlannerInfo*, RelOptInfo*)>
void install_table_hook() {
#if PG_VERSION_NUM >= 190000
  static build_simple_rel_hook_type next;
  next = build_simple_rel_hook;
  build_simple_rel_hook = [](PlannerInfo* root, RelOptInfo* rel, RangeTblEntry* entry) {
    if (next != nullptr) next(root, rel, entry);
    if (entry->rtekind == RTE_RELATION) Hook(root, rel);
  };
#else
  static get_relation_info_hook_type next;
  next = get_relation_info_hook;
  get_relation_info_hook = [](PlannerInfo* root, Oid relation, bool is_parent, RelOptInfo* rel) {
    if (next != nullptr) next(root, relation, is_parent, rel);
    Hook(root, rel);
  };
#endif
}

// Finds or makes a named piece of shared memory, with no preloading.
inline void* attach_shared_memory(const char* name, size_t size, void (*initialize)(void*)) {
  bool found = false;
#if PG_VERSION_NUM >= 190000
  const auto call = [](void* memory, void* with) {
    reinterpret_cast<void (*)(void*)>(with)(memory);
  };
  return GetNamedDSMSegment(name, size, call, &found, reinterpret_cast<void*>(initialize));
#elif PG_VERSION_NUM >= 170000
  return GetNamedDSMSegment(name, size, initialize, &found);
#else
  // This comes from spare space, which an overflow of the lock table can have used up.
  ErrorContextCallback hint{
      error_context_stack,
      [](void*) { errhint("Add snowid to shared_preload_libraries to reserve its memory."); },
      nullptr};
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  error_context_stack = &hint;
  void* memory = ShmemInitStruct(name, size, &found);
  error_context_stack = hint.previous;
  if (!found) initialize(memory);
  LWLockRelease(AddinShmemInitLock);
  return memory;
#endif
}

// For a preloaded library: has the postmaster set `Size` bytes aside and call `Attach`.
template <size_t Size, void (*Attach)()>
void reserve_shared_memory() {
#if PG_VERSION_NUM < 150000
  RequestAddinShmemSpace(Size);
#elif PG_VERSION_NUM < 170000
  static shmem_request_hook_type next_request_hook;
  next_request_hook = shmem_request_hook;
  shmem_request_hook = [] {
    if (next_request_hook != nullptr) next_request_hook();
    RequestAddinShmemSpace(Size);
  };
#endif
#if PG_VERSION_NUM < 170000
  static shmem_startup_hook_type next_startup_hook;
  next_startup_hook = shmem_startup_hook;
  shmem_startup_hook = [] {
    if (next_startup_hook != nullptr) next_startup_hook();
    Attach();
  };
#endif
}

}  // namespace snowid
