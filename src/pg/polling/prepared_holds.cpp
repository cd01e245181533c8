#include "pg/polling/prepared_holds.h"

#include "pg/polling/snapshots.h"

namespace snowid {
namespace {

// A lock's tag is the database, the ticket, and this plus the guard. These bits are stored. No SQL
// takes a lock of their type, and they are shared, so they block nobody.
constexpr uint16 kFirstGuardTag = 0x5300;

}  // namespace

void lock_ticket(size_t guard, uint64_t first_ticket) {
  // From the start of its tick, as the server that recovers it may have another worker id.
  if (guard < kShapeGuards) first_ticket &= ~low_bits(shape_of_guard(guard).sequence_bits);
  const LOCKTAG tag{MyDatabaseId,
                    static_cast<uint32>(first_ticket >> 32),
                    static_cast<uint32>(first_ticket),
                    static_cast<uint16>(kFirstGuardTag + guard),
                    LOCKTAG_USERLOCK,
                    USER_LOCKMETHOD};
  LockAcquire(&tag, AccessShareLock, false, false);
}

// No transaction has made an ID since the server started, so all these locks are recovered ones.
void recover_prepared_holds(std::span<ServerLedger::Hold> holds) {
  const LockData* locks = GetLockStatusData();
  for (const LockInstanceData& lock : std::span(locks->locks, locks->nelements)) {
    const LOCKTAG& tag = lock.locktag;
    const auto guard = static_cast<size_t>(tag.locktag_field4 - kFirstGuardTag);
    if (tag.locktag_type != LOCKTAG_USERLOCK || guard >= kGuards || lock.pid != 0) continue;
    const uint64_t xid = full_xid(recovered_xid(lock));
    ServerLedger::Hold& hold = *std::find_if(holds.begin(), holds.end(), [&](const auto& each) {
      return each.xid == xid || each.xid == 0;
    });
    hold.xid = xid;
    hold.database = tag.locktag_field1;
    hold.first_ticket[guard] =
        std::max<uint64_t>(uint64_t{tag.locktag_field2} << 32 | tag.locktag_field3, 1);
  }
}

}  // namespace snowid
