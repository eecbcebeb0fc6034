#pragma once

#include <string>

#include "sim/rtl/export.hpp"
#include "sim/rtl/tool.hpp"

namespace tapline::rtl {

class Yosys {
 public:
  /// Throws if the program is missing, and names its package.
  Yosys();
  /// Synthesises for iCE40. It agrees if there is no latch and each module stores the simulator's bits.
  Finding synthesise(const Export& design) const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
