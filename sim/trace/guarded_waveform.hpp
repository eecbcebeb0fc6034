#pragma once

#include <exception>
#include <optional>

#include "sim/trace/waveform.hpp"

namespace tapline {

/// A waveform whose failure does not end the run. What it has written is removed at once, which frees the
/// disk, and `commit` throws the error.
class GuardedWaveform final : public Observer {
 public:
  GuardedWaveform(const Experiment& experiment, FrameNames& names, const TraceOptions& options)
      : waveform_(std::in_place, experiment, names, options) {}

  void carries_codes(std::size_t channel, const Codebook& codes) override {
    guard([&](Waveform& waveform) { waveform.carries_codes(channel, codes); });
  }
  void wires(Cycles edge, std::size_t channel, Handshake control, const Token& data) override {
    guard([&](Waveform& waveform) { waveform.wires(edge, channel, control, data); });
  }
  void wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) override {
    guard([&](Waveform& waveform) { waveform.wires(edge, channel, control, data); });
  }
  void module_state(Cycles edge, std::size_t module, Phase phase,
                    std::optional<std::uint32_t> winner) override {
    guard([&](Waveform& waveform) { waveform.module_state(edge, module, phase, winner); });
  }
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override {
    guard([&](Waveform& waveform) { waveform.step(edge, script_entry, cs, us); });
  }
  void finish(Cycles edge) override {
    guard([&](Waveform& waveform) { waveform.finish(edge); });
  }

  bool has_failed() const { return !waveform_; }
  void abandon(const std::exception_ptr& cause) {
    failure_ = cause;
    waveform_.reset();
  }

  std::vector<std::string> commit() {
    if (!waveform_) std::rethrow_exception(failure_);
    return waveform_->commit();
  }

 private:
  void guard(const auto& call) {
    try {
      if (waveform_) call(*waveform_);
    } catch (const std::exception&) {
      abandon(std::current_exception());
    }
  }

  std::optional<Waveform> waveform_;
  std::exception_ptr failure_;
};

}  // namespace tapline
