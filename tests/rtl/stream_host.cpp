#include "tests/rtl/stream_host.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>

#include "tests/support/paths.hpp"

namespace tapline::testing {

void StreamHost::learn(const StoredSequence& sequence) {
  const Sequence& cs = sequence.cs;
  command(0x00);
  for (std::size_t back = experiment_.netlist.longest_delay.count;
       back > 0 && sequence.ending == Ending::cyclic; --back)
    command(0x11, cs[(cs.size() - back % cs.size()) % cs.size()]);
  const bool has_us = !sequence.us.empty() || sequence.has_label();
  for (std::size_t at = 0; at < cs.size(); ++at)
    command(has_us ? 0x1a : 0x12, cs[at], has_us ? sequence.us_at(at) : no_frame);
  if (sequence.ending == Ending::marker)
    command(sequence.has_label() ? 0x2a : 0x22, no_frame, sequence.label);
}

std::size_t StreamHost::cue(const Sequence& frames) {
  const std::size_t first = command(0x00) + 1;
  for (const FrameId frame : frames) command(frame == no_frame ? 0x04 : 0x14, frame);
  return first;
}

std::size_t StreamHost::command(unsigned header, FrameId cs, FrameId us) {
  std::string lines = fmt::format("{:x}\n", header);
  if (cs != no_frame) lines += words_of(experiment_.workload->patterns->frames()[cs], true);
  if (us != no_frame) lines += words_of(experiment_.workload->us_patterns->frames()[us], true);
  words_ += static_cast<std::size_t>(std::ranges::count(lines, '\n'));
  lines_ += lines;
  return commands_++;
}

std::string StreamHost::words_of(Pixels frame, bool padding) const {
  const std::size_t word_bits = experiment_.word_bits.count;
  const std::size_t pixel_bits = experiment_.pixel_bits().count;
  std::string lines;
  for (std::size_t first = 0; first < frame.size() * pixel_bits; first += word_bits) {
    for (std::size_t byte = first + word_bits; byte > first; byte -= 8) {
      unsigned value = 0;
      for (std::size_t bit = byte; bit-- > byte - 8;) {
        const bool set = bit / pixel_bits < frame.size()
                             ? (frame[bit / pixel_bits] >> bit % pixel_bits & 1U) != 0
                             : padding;
        value = 2 * value + (set ? 1 : 0);
      }
      lines += fmt::format("{:02x}", value);
    }
    lines += '\n';
  }
  return lines;
}

std::vector<std::vector<Reply>> StreamHost::run(const Sandbox& sandbox, const std::string& folder,
                                                bool stalls) const {
  sandbox.write(folder + "/commands.hex", lines_);
  const ProcessOptions there{.folder = sandbox.path(folder)};
  const ProcessResult built = run_process(
      find_program("iverilog", "iverilog"),
      {"-g2005", "-o", "stream.vvp", "-c", "design.f", source_path("tests/rtl/stream_bench.v"),
       fmt::format("-Pstream_bench.WORD_BITS={}", experiment_.word_bits.count),
       fmt::format("-Pstream_bench.WORDS={}", words_), fmt::format("-Pstream_bench.STALLS={:d}", stalls),
       "-Pstream_bench.RESET_AT=" + (reset_at_ ? std::to_string(*reset_at_) : "-1")},
      there);
  if (built.status != 0) throw std::runtime_error(built.err);
  const std::string printed = run_process(find_program("vvp", "iverilog"), {"stream.vvp"}, there).out;

  const Patterns& patterns = *experiment_.workload->us_patterns;
  std::map<std::string, std::string> names;
  for (std::uint32_t frame = 0; frame < patterns.frames().size(); ++frame) {
    if (const auto name = patterns.name_of(FrameId{frame}))
      names.emplace(words_of(patterns.frames()[FrameId{frame}], false), *name);
  }

  std::vector<std::vector<Reply>> replies;
  std::istringstream lines(printed);
  std::uint64_t cycle = 0;
  bool last = false;
  for (std::string word; lines >> cycle >> last >> word;) {
    const auto header = std::stoul(word.substr(word.size() - 2), nullptr, 16);
    std::string frame;
    while (!last && lines >> cycle >> last >> word) frame += word + "\n";
    const auto content = static_cast<Content>(header & 7U);
    if ((content == Content::frame) == frame.empty())
      throw std::runtime_error("tlast is misplaced:\n" + printed);
    if (replies.empty() || !replies.back().back().more) replies.emplace_back();
    replies.back().push_back({content == Content::frame ? names[frame] : std::string{name_of(content)},
                              (header & 8U) != 0, (header & 16U) != 0, (header & 32U) != 0, cycle});
  }
  if (!lines.eof() || replies.size() != commands_)
    throw std::runtime_error(
        fmt::format("{} commands got {} replies:\n{}", commands_, replies.size(), printed.substr(0, 2000)));
  return replies;
}

}  // namespace tapline::testing
