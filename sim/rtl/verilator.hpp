#pragma once

#include <string>

#include "sim/rtl/export.hpp"
#include "sim/rtl/tool.hpp"

namespace tapline::rtl {

class Verilator {
 public:
  /// Throws if a program that it needs is missing, and names the package.
  Verilator();
  /// Builds the test bench and runs it.
  Finding verify(const Export& design) const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
