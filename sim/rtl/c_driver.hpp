#pragma once

#include <map>
#include <string>

#include "sim/board/link.hpp"
#include "sim/rtl/host_view.hpp"

namespace tapline::rtl {

/// The texts of tapline.h and tapline.c, with which a microcontroller drives a board.
std::map<std::string, std::string> c_driver(const HostView& design, const SerialLink& link);

}  // namespace tapline::rtl
