#pragma once

namespace snowid {

void install_planner_hooks();

}  // namespace snowid
