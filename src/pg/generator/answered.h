// How far the settled ULIDs and UUIDv7s have come. These formats have no horizon, so the reader
// stores a time that no answer has reached, and a restarted server makes no ID below it.
#pragma once

#include "core/settled/guard_number.h"
#include "pg/generator/shared.h"

namespace snowid {

constexpr int64_t kAnswerLeadMs = 250;

// Only for the formats that can be settled, which UUIDv6 cannot.
constexpr size_t guard_number(RandomFormat format) {
  return kShapeGuards + static_cast<size_t>(format);
}

// `function` is any function of the extension. 0 if the database has never been polled, and where
// no row can be stored.
uint64_t highest_answer(Oid function, RandomFormat format);

// Before the reader that took this ticket reads the ledger.
void store_ceiling(Oid function, RandomFormat format, uint64_t ticket);
void forget_answers(Oid function);

}  // namespace snowid
