#include "pg/planner/pruning_fault.h"

#include <algorithm>

namespace snowid {
namespace {

// The server may be of another minor release than the headers.
bool server_has_fault() {
  constexpr int kFirstMended[] = {140024, 150019, 160015, 170011, 180005};
  const int version = pg_strtoint32(GetConfigOption("server_version_num", false, false));
  // A beta has the number of its final release.
  if (std::string_view(GetConfigOption("server_version", false, false)).starts_with("19beta"))
    return true;
  return std::any_of(std::begin(kFirstMended), std::end(kFirstMended), [&](int mended) {
    return version / 10000 == mended / 10000 && version < mended;
  });
}

bool has_default_partition(Oid table) {
  check_stack_depth();
  if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE) return false;
  if (OidIsValid(get_default_partition_oid(table))) return true;
  const ListCell* partition = nullptr;
  foreach (partition, find_inheritance_children(table, NoLock)) {
    if (has_default_partition(lfirst_oid(partition))) return true;
  }
  return false;
}

}  // namespace

bool may_prune_wrongly(const RangeTblEntry* entry) {
  return server_has_fault() &&
         (entry->rtekind != RTE_RELATION || (entry->inh && has_default_partition(entry->relid)));
}

bool may_prune_any_wrongly(const Query* query) {
  const ListCell* cell = nullptr;
  foreach (cell, query->rtable) {
    const auto* entry = lfirst_node(RangeTblEntry, cell);
    if (entry->rtekind == RTE_RELATION && may_prune_wrongly(entry)) return true;
  }
  return false;
}

}  // namespace snowid
