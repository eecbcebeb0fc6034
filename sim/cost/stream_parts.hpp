#pragma once

#include "modules/core/hardware.hpp"
#include "sim/rtl/design.hpp"

namespace tapline {

/// The name under which targets and results list what `tapline_stream` adds to a design.
inline constexpr const char* stream_kind = "stream";

/// Those of tapline_commands.v and tapline_replies.v.
Hardware stream_parts(const rtl::Design& design, Bits word);

}  // namespace tapline
