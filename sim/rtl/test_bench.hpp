#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "modules/core/detection.hpp"
#include "modules/core/observer.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/rtl/top_level.hpp"
#include "sim/run/result.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline::rtl {

/// A run's stimulus and every transfer in it, as the test bench reads them. tapline_driver.v and
/// tapline_checker.v describe the lines.
class BenchRecorder final : public Observer {
 public:
  BenchRecorder(const Netlist& netlist, FrameStores& stores, Bits pixel_bits);

  void carries_codes(std::size_t channel, const Codebook& codes) override { codebooks_[channel] = &codes; }
  using Observer::wires;
  void wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) override;
  void transfer(Cycles edge, std::size_t channel, const Token& token) override;
  void transfer(Cycles edge, std::size_t channel, const Answer& answer) override;
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override;
  void finish(Cycles edge) override;

  /// The times of the recall steps, each plus `extra(a frame came in, a frame went out on the channel
  /// reply)`.
  StepTimes recall_times(std::size_t reply, const std::function<Cycles(bool, bool)>& extra) const;
  std::size_t steps() const { return steps_.size(); }
  std::size_t frames() const { return frames_.size() + codes_; }
  std::size_t transfers_on(std::size_t channel) const { return transfers_[channel].size(); }

  void write_steps(const std::string& path) const;
  void write_transfers(const std::string& path) const;
  void write_frames(const std::string& path) const;

 private:
  struct Value {
    Mode mode;
    Content content;
    bool last;
    std::uint32_t frame;  ///< Its line in frames.hex. For a code, until the run ends, its frame's handle.

    std::string hex() const;
  };
  struct Transfer {
    Cycles edge;
    Value value;
    Scored scored;
  };
  struct Step {
    Cycles start;
    Value cs;
    Value us;
    std::uint32_t fixate_on = 0;
  };

  Value value_of(std::size_t channel, const Token& token, bool last = true);
  void add(Cycles edge, std::size_t channel, Value value, Scored scored = {});

  const Netlist& netlist_;
  FrameStores& stores_;
  Bits pixel_bits_;
  std::vector<Pixels> frames_{Pixels{}};  ///< The first is for tokens that hold no frame.
  std::unordered_map<const std::uint8_t*, std::uint32_t> frame_numbers_;
  std::map<std::size_t, const Codebook*> codebooks_;  ///< By channel.
  std::uint64_t codes_ = 0;                           ///< Every code has a line, after the frames.
  Cycles end_;
  std::vector<Step> steps_;
  std::vector<std::vector<Transfer>> transfers_;
  std::uint64_t total_ = 0;
  bool fixating_ = false;
  std::uint32_t associations_read_ = 0;  ///< From `sets`, in this step.
};

/// The Verilog of `tapline_bench`: the design, a driver at its terminals and a checker on each channel.
std::string bench_level(const Design& design, const Hierarchy& hierarchy, const BenchRecorder& recorder);

}  // namespace tapline::rtl
