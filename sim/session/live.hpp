#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "modules/core/heartbeat.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/simulation.hpp"
#include "sim/session/chunk_framer.hpp"
#include "sim/session/session.hpp"

// The state of a `Session`, which the files of its calls share.
namespace tapline {

/// What a system answers with.
enum class Answers : std::uint8_t { own_frames, paired_frames, labels };

/// Gives the pixels of an array's frames, and none for a gap. They are valid until the next call.
inline auto pixels_in(const ArrayView& array, const Scales& scales, Clipping& clipping) {
  return [&array, scaler = FrameScaler(scales, array.name, clipping)](std::size_t position) mutable {
    return array.is_gap(position) ? Pixels{} : scaler.pixels_of(array.frame(position), position);
  };
}

inline bool has_grey(const ArrayView& array, const Scales& scales) {
  Clipping ignored;
  auto pixels_at = pixels_in(array, scales, ignored);
  for (std::size_t position = 0; position < array.frames(); ++position) {
    heartbeat();
    if (is_grey(pixels_at(position))) return true;
  }
  return false;
}

/// Destroying this loses nothing but the counts, since the lessons can be played again.
struct RunningSystem {
  explicit RunningSystem(const Experiment& experiment)
      : simulation(experiment, {}, heartbeat), driver(experiment.netlist, simulation) {
    driver.free_unheld_frames(experiment.workload->stores, {&simulation});
  }

  Simulation simulation;
  Driver driver;
  std::size_t lessons_learned = 0;
  bool holds_loop = false;  ///< It has been shown the loop's frames, and has not forgotten them.
};

struct Session::Live {
  struct Details {
    std::string label;
    Ending ending = Ending::marker;
    bool is_reading = false;   ///< One frame, learned between the steps of a loop.
    std::size_t position = 0;  ///< Of a reading, in the sequence that it continues.
    std::size_t entry = 0;     ///< In the script.
    bool settles_first = false;
    bool then_settles = false;
  };

  /// The calls of `step` since the last `clear` or other question.
  struct Loop {
    /// Enough that a design which forgets slowly hardly misses the older ones.
    static constexpr std::size_t most_recent = 128;

    std::deque<ArrayView> recent{};  ///< To be shown again if a lesson makes the hardware forget them.
    std::size_t readings = 0;        ///< In the sequence that the next reading continues.
    float clipped_novelty = 0;       ///< Of the last frame.
  };

  Live(Experiment made, Answers kind, Converter of_cs, std::optional<Converter> of_us)
      : experiment(std::move(made)), answers(kind), cs(std::move(of_cs)), us(std::move(of_us)) {
    experiment.chosen_pixel_bits = least_pixel_bits = experiment.pixel_bits();
  }

  Workload& workload() const { return *experiment.workload; }
  Converter& output() { return us ? *us : cs; }
  bool has_one_bit() const { return experiment.chosen_pixel_bits == Bits{1}; }
  bool has_pending_lessons() const { return lessons_in_script < lessons.size(); }
  void add_lesson(std::string label, Ending ending, std::size_t frames);
  void end_loop() {
    loop = {};
    stream.reset();
    if (hardware) hardware->holds_loop = false;
  }

  /// Its script has an entry for each sequence that has been turned into frames.
  Experiment experiment;
  Bits least_pixel_bits;  ///< For the design and its loaded memory, whatever the lessons are.
  Answers answers;
  Converter cs;
  std::optional<Converter> us;
  std::vector<Details> lessons;
  std::size_t lessons_in_script = 0;
  bool has_stale_frames = false;  ///< A scale has changed since the script was made.
  Clipping lesson_clipping;       ///< Not yet warned of.
  Steps frames_learned;
  std::set<std::string> warned_of;
  bool step_has_warned = false;
  Loop loop;
  std::optional<ChunkFramer> stream;  ///< Of the calls of `listen` since the last `clear`.
  std::optional<RunningSystem> hardware;
};

template <typename Work>
void Session::drive(Steps most, Work work) {
  std::optional<RunningSystem>& hardware = live_->hardware;
  Simulation& simulation = hardware->simulation;
  const Steps start = simulation.steps_taken();
  try {
    const Kernel::Turn turn(simulation.kernel(), [&] {
      if (progress_) progress_(std::min(simulation.steps_taken() - start, most), most);
    });
    work(hardware->driver);
  } catch (...) {
    if (simulation.is_broken()) hardware.reset();
    throw;
  }
}

}  // namespace tapline
