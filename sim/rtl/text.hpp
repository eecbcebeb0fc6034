#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// Small pieces of Verilog.
namespace tapline::rtl {

/// Texts by their paths in the folder of an export.
using Files = std::map<std::string, std::string>;

/// `.port(value)`
std::string connection(std::string_view port, std::string_view value);
std::string connection(std::string_view port, std::uint64_t value);

/// An instance, with `clk` and `rst` connected beside `ports`.
std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports);

/// `m_core.m_net_1` for `core.net_1`. The prefix keeps a user's name from being a keyword or a wire's.
std::string instance_path(std::string_view module);

}  // namespace tapline::rtl
