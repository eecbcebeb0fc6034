#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "modules/core/observer.hpp"
#include "modules/frames/frame_store.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline::rtl {

/// A run's stimulus and every transfer in it, as the test bench reads them. tapline_driver.v and
/// tapline_checker.v describe the lines.
class Recording final : public Observer {
 public:
  Recording(const Netlist& netlist, FrameStores& stores, Bits pixel_bits);

  using Observer::wires;
  void wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) override;
  void transfer(Cycles edge, std::size_t channel, const Token& token) override;
  void transfer(Cycles edge, std::size_t channel, const Answer& answer) override;
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override;

  std::size_t steps() const { return steps_.size(); }
  std::size_t frames() const { return frames_.size(); }
  std::size_t transfers_on(std::size_t channel) const { return transfers_[channel].size(); }

  void write_steps(const std::string& path) const;
  void write_transfers(const std::string& path) const;
  void write_frames(const std::string& path) const;

 private:
  struct Value {
    Mode mode;
    Content content;
    bool last;
    std::uint32_t frame;  ///< Its place in `frames_`.

    std::string hex() const;
  };
  struct Transfer {
    Cycles edge;
    Value value;
  };
  struct Step {
    Value cs;
    Value us;
    std::uint32_t fixate_on = 0;
  };

  Value value_of(std::size_t channel, const Token& token, bool last = true);
  void add(Cycles edge, std::size_t channel, Value value);

  const Netlist& netlist_;
  FrameStores& stores_;
  Bits pixel_bits_;
  std::vector<Pixels> frames_{Pixels{}};  ///< The first is for tokens that hold no frame.
  std::unordered_map<const std::uint8_t*, std::uint32_t> frame_numbers_;
  std::vector<Step> steps_;
  std::vector<std::vector<Transfer>> transfers_;
  std::uint64_t total_ = 0;
  bool fixating_ = false;
  std::uint32_t associations_read_ = 0;  ///< From `sets`, in this step.
};

}  // namespace tapline::rtl
