// How far the settled ULIDs and UUIDv7s have come. These formats have no horizon, so the reader
// stores a time that no answer has reached, and a restarted server makes no ID below it.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

constexpr int64_t kAnswerLeadMs = 250;

// `function` is any function of the extension. 0 if the database has never been polled, and where
// no row can be stored.
uint64_t highest_answer(Oid function, size_t guard);

void store_answer(Oid function, int64_t time_ms);
void forget_answers(Oid function);

}  // namespace snowid
