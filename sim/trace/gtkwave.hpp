#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/trace/probes.hpp"

namespace tapline {

/// The files that go beside a waveform.
struct ViewerFiles {
  std::string view;    ///< A GTKWave save file.
  std::string filter;  ///< Its translate filter, from numbers to words.
};

ViewerFiles viewer_files(const std::string& vcd_path);

struct ViewerSetup {
  std::span<const Probe> probes;
  std::vector<std::string> labels;  ///< What each value of a `name` stands for.
  /// The span of time that is shown on opening, in the viewer's units.
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// Returns false if there is a save file that tapline did not write. That one is the user's work, and is
/// kept.
bool write_viewer_files(const std::string& vcd_path, const ViewerSetup& setup);

/// What the numbers of `state`, `mode` and `content` mean, a line each.
std::vector<std::string> code_legend();

}  // namespace tapline
