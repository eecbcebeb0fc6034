#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/memory/arrays.hpp"
#include "sim/patterns/encoding.hpp"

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
  Sequence frames;  ///< One per name.
  Encoding encoding;
};

/// The contents of a memory file (docs/memories.md).
struct Memory {
  std::string topology;
  std::uint64_t entries = 0;
  SavedPatterns cs;
  SavedPatterns us;  ///< Has no names of its own if they are those of the CS.
  std::vector<StoredSequence> sequences;
  std::vector<NoisyLesson> noisy_lessons;
  std::vector<ModuleDesign> modules;
  std::vector<State> states;  ///< One per module.
  LearnedStreams streams{};
};

void encode_memory(const Memory& memory, const FrameStores& stores, const ByteSink& sink);
/// Interns the frames. Throws an InputError at `where`.
Memory decode_memory(std::string_view bytes, FrameStores& stores, const Location& where);

FramesInUse frames_in_use(const Memory& memory, const FrameStores& stores);

}  // namespace tapline
