// The units of date_trunc that a time filter may use.
#pragma once

namespace snowid {

// The unit's own name, for any spelling that date_trunc takes; or null.
const char* known_unit(const char* spelling);
bool is_whole_days(const char* unit);

}  // namespace snowid
