#pragma once

#include <exception>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "modules/core/observer.hpp"
#include "sim/output/frame_names.hpp"
#include "sim/trace/probes.hpp"
#include "sim/trace/vcd_file.hpp"

namespace tapline {

/// Cycles, both ends included.
struct Window {
  Cycles first;
  Cycles last{UINT64_MAX - 1};
};

/// `FROM..TO`, where either may be missing. Throws InputError.
Window parse_window(const std::string& text);

struct TraceOptions {
  std::string path;
  std::vector<std::string> globs;
  std::optional<Window> window;
};

/// Writes a VCD as the simulation runs. Its work grows with the changes, not with the number of wires.
/// Unless signals or cycles are chosen, it draws every wire only at the start of the run and at the start of
/// recall. Elsewhere it draws an *outline*, in which the other wires are unknown.
class Waveform final : public Observer {
 public:
  Waveform(const Experiment& experiment, FrameNames& names, const TraceOptions& options);

  void carries_codes(std::size_t channel, const Codebook& codes) override { codebooks_[channel] = &codes; }
  void wires(Cycles edge, std::size_t channel, Handshake control, const Token& data) override;
  void wires(Cycles edge, std::size_t channel, Handshake control, const Answer& data) override;
  void module_state(Cycles edge, std::size_t module, Phase phase,
                    std::optional<std::uint32_t> winner) override;
  void step(Cycles edge, std::size_t script_entry, const Token& cs, const Token& us) override;
  void finish(Cycles edge) override;
  void list_frames(HeldFrames& held) const override;

  /// Puts the waveform in place, with GTKWave's files beside it. Returns warnings for the user.
  std::vector<std::string> commit();

 private:
  /// A wire that is traced. A frame is held as its handle, and expanded to pixels only when written.
  struct TracedWire {
    SignalSpec::Form form = SignalSpec::Form::number;
    std::size_t owner = 0;
    std::uint64_t bits = 1;
    std::string code;
    std::uint64_t value = 0;
    std::uint64_t written = 0;
    bool listed = false;  ///< In `changed_`.
    bool in_outline = false;
  };

  void declare(const Probe& probe);
  template <ChannelType type, std::size_t... numbers>
  void set_channel(std::size_t channel, const ChannelSample& now, std::index_sequence<numbers...> fields);
  void set(std::size_t owner, Reading reading, std::uint64_t value);
  void move_to(Cycles edge);
  void write_all(Cycles edge);
  void write_changes();
  void switch_detail();
  void write_time(Cycles edge);
  void write(TracedWire& wire);
  void write_unknown(const TracedWire& wire);
  void write_frame(const TracedWire& wire);
  std::uint64_t number_of_name(const TracedWire& wire);

  const Experiment& experiment_;
  FrameNames& names_;
  std::map<std::size_t, const Codebook*> codebooks_;  ///< By channel.
  std::string path_;
  Window window_;
  bool limits_size_;
  bool is_default_;  ///< Neither signals nor cycles were chosen.
  Bits pixel_bits_;
  std::vector<Probe> probes_;
  VcdFile file_;

  std::vector<TracedWire> wires_;
  std::vector<std::uint32_t> wire_at_;  ///< By owner and field.
  std::vector<std::uint32_t> changed_;
  std::string clock_code_;  ///< Empty if the clock is not traced.
  std::unordered_map<std::string, std::uint32_t> label_numbers_;

  Cycles now_;                   ///< The edge whose values are being gathered.
  std::optional<Cycles> first_;  ///< The first edge in the file.
  Cycles last_;                  ///< The latest edge in it.
  Cycles skipped_;
  std::uint64_t outline_from_bytes_;  ///< The size of the file at which the detail ends.
  bool outlines_ = false;
  std::vector<Cycles> switches_;  ///< The edges at which the outline began or ended.
  std::uint64_t steps_ = 0;
  /// The starts of the steps that a viewer opens on: the first recall's, if any.
  std::vector<Cycles> in_view_;
  bool recall_in_view_ = false;
  std::vector<std::string> notes_;
};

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
  void list_frames(HeldFrames& held) const override {
    if (waveform_) waveform_->list_frames(held);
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
