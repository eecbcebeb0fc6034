#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/script.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// A module's place in a design, as text.
struct ModuleDesign {
  std::string name;
  std::string kind;
  std::map<std::string, std::string> inputs;  ///< From each port to its drivers.
  std::map<std::string, std::string> parameters;
};

/// The frames at one input of the system.
struct SavedPatterns {
  Shape shape;
  std::vector<std::string> names;
  Sequence frames;  ///< One a name.
};

/// The contents of a memory file (docs/memories.md).
struct Memory {
  std::string topology;
  std::uint64_t entries = 0;
  SavedPatterns cs;
  SavedPatterns us;  ///< Has no names of its own if they are those of the CS.
  std::vector<StoredSequence> sequences;
  std::vector<ModuleDesign> modules;
  std::vector<State> states;  ///< One a module.
};

using ByteSink = std::function<void(std::string_view)>;

void encode_memory(const Memory& memory, const FrameStores& stores, const ByteSink& sink);
/// Interns the frames. Throws an InputError at `where`.
Memory decode_memory(std::string_view bytes, FrameStores& stores, const Location& where);

/// For each size of frame, a flag for each frame of its store that the memory refers to.
std::map<std::size_t, std::vector<bool>> frames_in_use(const Memory& memory, const FrameStores& stores);

std::vector<ModuleDesign> describe_modules(const Netlist& netlist);
/// The first reason why the memory would mean something else in this design, or an empty text.
std::string design_mismatch(const Memory& memory, const Netlist& netlist);

constexpr std::string_view memory_format = "tapline memory";
constexpr std::uint64_t memory_version = 1;
/// By the value of an Ending.
constexpr std::array<std::string_view, 3> ending_names{"marker", "open", "cyclic"};

}  // namespace tapline
