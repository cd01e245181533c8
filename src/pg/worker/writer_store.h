// Keeps this database's last writer in the sequence snowid_writer, to notice when it is a copy.
// `function` is any function of the extension. Before ALTER EXTENSION UPDATE these do nothing.
#pragma once

#include "core/generator/writer.h"
#include "pg/support/postgres_api.h"

namespace snowid {

struct WriterChange {
  Oid sequence;
  Writer last;
  Writer here;

  bool is_needed() const {
    return OidIsValid(sequence) && last.followed_by(here).stored() != last.stored();
  }
};

WriterChange read_writer(Oid function, int64_t worker);

// Nothing on the original, and on a standby, which is no writer yet.
std::optional<int64_t> automatic_worker_id(Oid function);

// Needs the horizon's lock, so that one backend alone gives the warning.
void record_writer(Oid function, int64_t worker);

}  // namespace snowid
