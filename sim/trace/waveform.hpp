#pragma once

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

  /// Puts the waveform in place, with GTKWave's files beside it. Returns what the user should hear.
  std::vector<std::string> commit();

 private:
  /// A wire that is traced. Frames are held as handles, and spelt out only when they are written.
  struct Signal {
    FieldSpec::Form form = FieldSpec::Form::number;
    std::size_t owner = 0;
    std::uint64_t bits = 1;
    std::string code;
    std::uint64_t value = 0;
    std::uint64_t written = 0;
    bool listed = false;  ///< In `changed_`.
  };

  void declare(const Probe& probe);
  template <ChannelType type, std::size_t... numbers>
  void set_channel(std::size_t channel, const ChannelSample& now, std::index_sequence<numbers...> fields);
  void set(std::size_t owner, Field field, std::uint64_t value);
  void move_to(Cycles edge);
  void write_all(Cycles edge);
  void write_changes();
  void write_time(Cycles edge);
  void write(Signal& signal);
  void write_frame(const Signal& signal);
  std::uint64_t number_of_name(const Signal& signal);

  const Experiment& experiment_;
  FrameNames& names_;
  std::map<std::size_t, const Codebook*> codebooks_;  ///< By channel.
  std::string path_;
  Window window_;
  bool limits_size_;
  bool skips_waits_;
  Bits pixel_bits_;
  std::vector<Probe> probes_;
  VcdFile file_;

  std::vector<Signal> signals_;
  std::vector<std::uint32_t> signal_at_;  ///< By owner and field.
  std::vector<std::uint32_t> changed_;
  std::string clock_code_;  ///< Empty if the clock is not traced.
  std::unordered_map<std::string, std::uint32_t> label_numbers_;

  Cycles now_;                   ///< The edge whose values are being gathered.
  std::optional<Cycles> first_;  ///< The first edge in the file.
  Cycles last_;                  ///< The latest edge in it.
  Cycles skipped_;
  std::uint64_t steps_ = 0;
  /// The starts of the steps that a viewer opens on: the first recall's, if any.
  std::vector<Cycles> in_view_;
  bool recall_in_view_ = false;
  std::vector<std::string> notes_;
};

}  // namespace tapline
