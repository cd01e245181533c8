// The worker id of this session, and where it comes from.
#pragma once

#include <cstdint>
#include <optional>

namespace snowid {

void define_worker_id();

// Nothing where the setting is junk or this session has lost it.
std::optional<int64_t> worker_id();
const char* worker_id_source();

// Fails unless there is a worker id and it fits in `bits`.
int64_t require_worker_id(int bits);

}  // namespace snowid
