// The planner hooks, and the look-ups that they share.
#pragma once

#include "core/time_range.h"
#include "pg/support/postgres_api.h"

namespace snowid {

void install_planner_hooks();

// Our functions are known by their addresses, which hold in any schema and under any name.
inline PGFunction c_function(Oid function) {
  FmgrInfo info;
  fmgr_info(function, &info);
  return info.fn_addr;
}

inline Oid btree_family(Oid type) {
  return lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
}

inline Oid btree_operator(Oid type, int16 strategy) {
  return get_opfamily_member(btree_family(type), type, type, strategy);
}

}  // namespace snowid
