#include "pg/polling/ledger_store.h"

#include "pg/generator/horizon_store.h"
#include "pg/generator/shared.h"
#include "pg/polling/prepared_holds.h"
#include "pg/polling/snapshots.h"

namespace snowid {
namespace {

// Leads to the segment.
struct Anchor {
  dsm_handle segment;
  bool older_library_was_used;
};
Anchor* anchor = nullptr;
AttachedLedger attached{};

void attach_anchor() {
  shared();
  const auto initialize = [](void* memory) {
    new (memory)
        Anchor{DSM_HANDLE_INVALID, shared().guards.last_issued_ms() != 0 ||
                                       random_guard(RandomFormat::ulid).last_ticket != 0 ||
                                       random_guard(RandomFormat::uuidv7).last_ticket != 0};
  };
  anchor = static_cast<Anchor*>(attach_shared_memory("snowid ledger", sizeof(Anchor), initialize));
}

// The segment starts with this. The holds and the databases follow, and then an int for each
// backend, which 0.3.0 writes.
struct Header {
  ServerLedger::Commits commits;
  uint64_t recovered_at;
};
static_assert(sizeof(Header) == 1'310'736 && sizeof(ServerLedger::Hold) == 712 &&
              sizeof(DatabaseEntry) == 1424);

struct Segment {
  Header* header;
  std::span<ServerLedger::Hold> holds;
  std::span<DatabaseEntry> entries;  // as many, since each hold is in one database

  static size_t hold_count() { return MaxBackends + max_prepared_xacts; }
  static size_t size() {
    return sizeof(Header) + hold_count() * (sizeof(ServerLedger::Hold) + sizeof(DatabaseEntry)) +
           MaxBackends * sizeof(int);
  }

  explicit Segment(void* memory)
      : header(static_cast<Header*>(memory)),
        holds(reinterpret_cast<ServerLedger::Hold*>(header + 1), hold_count()),
        entries(reinterpret_cast<DatabaseEntry*>(holds.data() + holds.size()), hold_count()) {}

  ServerLedger ledger() const {
    return {holds.first(MaxBackends), holds.subspan(MaxBackends), &header->commits};
  }
};

void initialize(void* memory) {
  memset(memory, 0, Segment::size());
  const Segment segment(memory);
  if (max_prepared_xacts > 0) {
    recover_prepared_holds(segment.ledger().prepared);
    segment.header->recovered_at = ended_count_now();
  }
}

void* map_segment() {
  if (!IsUnderPostmaster) {
    void* memory = MemoryContextAlloc(TopMemoryContext, Segment::size());
    initialize(memory);
    return memory;
  }
  const bool is_new = anchor->segment == DSM_HANDLE_INVALID;
  dsm_segment* segment = is_new ? dsm_create(Segment::size(), 0) : dsm_attach(anchor->segment);
  if (segment == nullptr) elog(ERROR, "could not map the ledger of snowid");
  if (is_new) {
    initialize(dsm_segment_address(segment));
    dsm_pin_segment(segment);
    anchor->segment = dsm_segment_handle(segment);
  }
  dsm_pin_mapping(segment);
  return dsm_segment_address(segment);
}

// A database that no hold names has no backend and no prepared transaction, and can be forgotten.
DatabaseEntry& find_entry(const Segment& segment) {
  for (DatabaseEntry& entry : segment.entries) {
    if (!OidIsValid(entry.database)) entry.database = MyDatabaseId;
    if (entry.database == MyDatabaseId) return entry;
  }
  const auto is_in_use = [&](const DatabaseEntry& entry) {
    return std::any_of(segment.holds.begin(), segment.holds.end(),
                       [&](const auto& hold) { return hold.database.load() == entry.database; });
  };
  return *new (&*std::find_if_not(segment.entries.begin(), segment.entries.end(), is_in_use))
      DatabaseEntry{MyDatabaseId};
}

pg_noinline void attach() {
  note_library();
  const size_t backend = MyProc - ProcGlobal->allProcs;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  const Segment segment(map_segment());
  ServerLedger::Hold& hold = segment.holds[backend];
  hold.database = MyDatabaseId;
  attached = {segment.ledger(), &hold, &find_entry(segment), segment.header->recovered_at,
              anchor->older_library_was_used};
  LWLockRelease(AddinShmemInitLock);
}

}  // namespace

const AttachedLedger& attached_ledger() {
  if (unlikely(attached.hold == nullptr)) attach();
  return attached;
}

void note_library() {
  if (anchor == nullptr) attach_anchor();
}

Account<Word>& open_account(Oid function) {
  Account<Word>& account = attached_ledger().entry->account;
  if (unlikely(!account.is_open())) account.open(peek_horizon(function));
  return account;
}

void reserve_ledger() { reserve_shared_memory<sizeof(Anchor), attach_anchor>(); }

}  // namespace snowid
