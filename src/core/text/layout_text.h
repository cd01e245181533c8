// The text of a layout.
#pragma once

#include "core/format/layout.h"
#include "core/text/parsing.h"

namespace snowid {

// A preset's name, or "epoch=2024-01-01 tick=1ms time=41 worker=10 sequence=12".
Parsed<Layout> parse_layout(std::string_view text);

using LayoutText = std::array<char, 80>;  // ends in a zero byte
LayoutText describe_layout(const Layout& layout);
LayoutText print_layout(const Layout& layout);

}  // namespace snowid
