#include "pg/worker/writer_store.h"

#include "pg/support/sequence.h"
#include "pg/worker/this_server.h"

namespace snowid {

WriterChange read_writer(Oid function, int64_t worker) {
  const Oid sequence = open_sequence("snowid_writer", function);
  return {sequence, Writer(read_sequence(sequence)), Writer(place_hash(), worker)};
}

std::optional<int64_t> automatic_worker_id(Oid function) {
  if (RecoveryInProgress()) return std::nullopt;
  return read_writer(function, 0).last.automatic_id(place_hash());
}

// A failover looks like a copy, and must never stop writes. So this only warns.
void record_writer(Oid function, int64_t worker) {
  const WriterChange change = read_writer(function, worker);
  if (!change.is_needed()) return;
  write_sequence(change.sequence, change.last.followed_by(change.here).stored());
  if (!change.last.is_copied_by(change.here)) return;
  ereport(WARNING,
          errmsg("this database last made IDs with the same snowid.worker_id, " INT64_FORMAT
                 ", on another server or timeline",
                 worker),
          errdetail("If that server still writes, it and this one, %s:%d, can make the same IDs.",
                    host_name(), PostPortNumber),
          errhint("Give this server its own snowid.worker_id. If the old writer is gone, as after "
                  "a failover, have the database's owner call snowid_confirm_worker_id()."));
}

// So that a copy knows what it is, even if it was taken before the first ID.
SQL_FUNCTION(snowid_first_writer) { PG_RETURN_INT64(Writer(place_hash(), 0).stored()); }

}  // namespace snowid
