#include "pg/generator/this_server.h"

#include <unistd.h>

#include "pg/support/postgres_api.h"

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
  Relation groups = table_open(table, AccessShareLock);
  SysScanDesc scan = systable_beginscan(groups, InvalidOid, false, nullptr, 0, nullptr);
  std::optional<int64_t> group;
  if (HeapTuple row = systable_getnext(scan)) {
    bool is_null = false;
    group = DatumGetInt32(heap_getattr(row, 1, RelationGetDescr(groups), &is_null));
  }
  systable_endscan(scan);
  table_close(groups, AccessShareLock);
  return group;
}

}  // namespace snowid
