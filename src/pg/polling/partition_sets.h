// ATTACH PARTITION does not wait for readers. So a plan can lack a partition whose rows its
// snapshot sees, and the settled ID would carry a poller past them.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

struct PartitionSet {
  List* parents;  // the partitioned tables among the roots, and below them
  Oid fingerprint;
};

// As this backend's caches have it, which is what the planner goes by.
inline PartitionSet partition_set_of(List* roots) {
  PartitionSet found{list_copy(roots), 0};
  for (int i = 0; i < list_length(found.parents); ++i) {
    Relation parent = try_relation_open(list_nth_oid(found.parents, i), AccessShareLock);
    if (parent == nullptr) continue;
    if (parent->rd_rel->relkind == RELKIND_PARTITIONED_TABLE) {
      const PartitionDescData* partitions = RelationGetPartitionDesc(parent, false);
      for (int n = 0; n < partitions->nparts; ++n) {
        found.fingerprint = hash_combine(found.fingerprint, murmurhash32(partitions->oids[n]));
        if (!partitions->is_leaf[n])
          found.parents = lappend_oid(found.parents, partitions->oids[n]);
      }
    }
    relation_close(parent, NoLock);
  }
  return found;
}

}  // namespace snowid
