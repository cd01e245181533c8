// The session's last Snowflake, which it forgets when it forgets its sequences' values.
#pragma once

#include <cstdint>

namespace snowid {

extern int64_t last_snowflake;

void install_discard_hook();

}  // namespace snowid
