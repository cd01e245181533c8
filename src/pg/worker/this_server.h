// What this server knows of its place among others.
#pragma once

#include <cstdint>
#include <optional>

namespace snowid {

const char* host_name();

// Differs from that of any copy of this server, short of one with the same host name, port and
// timeline.
uint32_t place_hash();

// Nothing unless this database has Citus. The coordinator's is 0.
std::optional<int64_t> citus_group_id();

}  // namespace snowid
