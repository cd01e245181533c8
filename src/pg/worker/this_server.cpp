#include "pg/worker/this_server.h"

#include <unistd.h>

#include "pg/support/catalog.h"

namespace snowid {

const char* host_name() {
  static std::array<char, 256> name{};
  if (name[0] == '\0' && gethostname(name.data(), name.size() - 1) != 0) {
    ereport(ERROR, errcode(ERRCODE_SYSTEM_ERROR), errmsg("could not get the host name: %m"));
  }
  return name.data();
}

uint32_t place_hash() {
  const char* place = psprintf(UINT64_FORMAT " %u %s:%d", GetSystemIdentifier(), current_timeline(),
                               host_name(), PostPortNumber);
  return hash_bytes(reinterpret_cast<const unsigned char*>(place), static_cast<int>(strlen(place)));
}

// Reads the table as a catalog, so that an old snapshot still sees that the node was added.
std::optional<int64_t> citus_group_id() {
  const Oid table = get_relname_relid("pg_dist_local_group", PG_CATALOG_NAMESPACE);
  if (!OidIsValid(table)) return std::nullopt;
  HeapTuple row = first_row(catalog_rows(table, InvalidOid, {}));
  if (row == nullptr) return std::nullopt;
  return DatumGetInt32(catalog_value(table, row, 1));
}

}  // namespace snowid
