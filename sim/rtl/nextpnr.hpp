#pragma once

#include <optional>

#include "sim/rtl/export.hpp"
#include "sim/rtl/tool.hpp"

namespace tapline::rtl {

/// What place and route measured.
struct Routing {
  std::uint64_t logic_cells = 0;
  std::uint64_t ram_blocks = 0;
  std::optional<double> clock_mhz{};  ///< None if the design does not fit.
  std::string failure{};              ///< Then, nextpnr's reason.
};

class Nextpnr {
 public:
  /// Throws if a program that it needs is missing, and names the package.
  Nextpnr();

  /// Places and routes what Yosys has synthesised, and writes tapline.bin. `pins` is the path of a PCF file;
  /// without one, nextpnr chooses the pins.
  Routing route(const Export& design, const Target& target,
                const std::optional<std::string>& pins = {}) const;

  /// Only places and routes, in any folder that has synth.json.
  void run(const std::string& folder, const Target& target, const std::vector<std::string>& arguments) const;
  std::string version() const;

 private:
  std::string program_;
  std::string packer_;
};

/// What `Nextpnr::run` left in a folder.
Routing read_routing(const std::string& folder);

/// Why the design does not fit, or else how long its steps take. It agrees if it fits.
Finding report_of(const Routing& routing, const Export& design);

}  // namespace tapline::rtl
