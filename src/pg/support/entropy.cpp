#include "pg/support/entropy.h"

#include "pg/support/postgres_api.h"

namespace snowid {

Entropy entropy;

void refill_entropy() {
  if (!pg_strong_random(entropy.bytes.data(), entropy.bytes.size())) {
    ereport(ERROR, errcode(ERRCODE_INTERNAL_ERROR), errmsg("could not generate random values"));
  }
  entropy.left = entropy.bytes.size();
}

}  // namespace snowid
