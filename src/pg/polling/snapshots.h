// What a snapshot says about top-level transactions, by xids of 64 bits, which never wrap.
#pragma once

#include <algorithm>

#include "pg/support/postgres_api.h"

namespace snowid {

// For an xid of a running transaction or of a snapshot, which is never 2^31 from the next.
inline uint64_t full_xid(TransactionId xid) {
  const uint64_t next = U64FromFullTransactionId(ReadNextFullTransactionId());
  return next - static_cast<TransactionId>(next - xid);
}

inline bool has_ended(uint64_t xid) {
  const bool has_wrapped = U64FromFullTransactionId(ReadNextFullTransactionId()) - xid > INT32_MAX;
  return has_wrapped || !TransactionIdIsInProgress(static_cast<TransactionId>(xid));
}

class Visibility {
 public:
  explicit Visibility(Snapshot snapshot)
      : snapshot_(snapshot),
        xmax_(full_xid(snapshot->xmax)),
        xmin_(xmax_ - (snapshot->xmax - snapshot->xmin)) {}

  bool sees_ended(uint64_t xid) const {
    if (xid >= xmax_) return false;
    const TransactionId* end = snapshot_->xip + snapshot_->xcnt;
    return xid < xmin_ || std::count<const TransactionId*>(snapshot_->xip, end,
                                                           static_cast<TransactionId>(xid)) == 0;
  }

  // Rises with each transaction that ends, and so orders snapshots. None lists our own xid.
  uint64_t ended_count() const {
    const uint64_t own = U64FromFullTransactionId(GetTopFullTransactionIdIfAny());
    return xmax_ - snapshot_->xcnt - (own != 0 && own < xmax_ ? 1 : 0);
  }

 private:
  Snapshot snapshot_;
  uint64_t xmax_;
  uint64_t xmin_;
};

// The catalog's is the one new snapshot that is to be had in a parallel query.
inline uint64_t ended_count_now() {
  InvalidateCatalogSnapshot();
  return Visibility(GetNonHistoricCatalogSnapshot(RelationRelationId)).ended_count();
}

}  // namespace snowid
