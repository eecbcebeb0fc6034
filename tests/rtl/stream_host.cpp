#include "tests/rtl/stream_host.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>
#include <sstream>

#include "modules/core/text.hpp"
#include "tests/support/paths.hpp"

namespace tapline::testing {
namespace {

/// Sends the entries of a script, and notes which reply each answer of the simulator stands for.
struct ScriptSender {
  StreamHost& host;
  const nlohmann::json& result;
  std::map<std::size_t, Names> expected{};  ///< By the number of the command.
  std::map<std::string, std::size_t> seen{};

  const nlohmann::json& next_of(const std::string& key) { return result[key][seen[key]++]; }

  void operator()(const Learn& learn) const { host.learn(learn.sequence); }

  void operator()(const Recall& recall) {
    const nlohmann::json& report = next_of("recalls");
    host.cue(recall.cue.frames);
    for (const std::string name : report["output"]) expected[host.next()] = {name};
    if (report["stop"] != "steps") expected[host.next()] = {report["stop"]};
  }

  void operator()(const Predict& predict) {
    const nlohmann::json& report = next_of("predictions");
    const std::size_t first = host.cue(predict.cue.frames);
    host.gap();
    for (std::size_t at = 0; at < predict.cue.frames.size(); ++at)
      expected[first + at + 1] = {report[report["answers"][at] == "frame" ? "output" : "answers"][at]};
  }

  void operator()(const Classify& classify) {
    const nlohmann::json& report = next_of("classifications");
    host.cue(classify.cue.frames);
    expected[host.gap()] = {report[report["label"].is_null() ? "answer" : "label"]};
  }

  void operator()(const List& list) {
    expected[host.cue(list.cue.frames)] = next_of("lists")["output"].get<Names>();
  }

  template <typename Other>
  void operator()(const Other& /*entry*/) const {
    throw std::logic_error("the stream has no such command");
  }
};

}  // namespace

std::string frames_file(Random& random, bool grey) {
  std::string frames;
  for (int pixel = 0; pixel < 8 * 35; ++pixel)
    frames += static_cast<char>(grey ? random.below(256) : 255 * random.below(2));
  frames += frames;
  for (std::size_t frame = 8; frame < 16; ++frame) frames[frame * 35 + random.below(35)] ^= '\xff';
  return std::string{0, 0, 8, 3, 0, 0, 0, 16, 0, 0, 0, 5, 0, 0, 0, 7} + frames;
}

std::string random_script(Random& random) {
  std::string script;
  for (const char* ending : {"", ", cyclic: true", ", end: open"}) {
    Names frames(4 + random.below(5));
    for (std::string& frame : frames) frame = std::to_string(random.below(8));
    script += fmt::format("- {{learn: [{}]{}}}\n", joined(frames), ending);
    for (std::string& frame : frames) frame = std::to_string(std::stoul(frame) + 8 * random.below(2));
    script += fmt::format("- {{recall: [{}], steps: 6}}\n", joined({frames.begin(), frames.begin() + 3}));
    frames[random.below(frames.size())] = "null";
    script += fmt::format("- predict: [{}, {}]\n", joined(frames), joined(frames));
  }
  return script;
}

std::map<std::size_t, Names> StreamHost::play_script(const nlohmann::json& result) {
  ScriptSender sender{*this, result};
  const Script& script = experiment_.workload->script;
  const auto learns = [&](std::size_t at) {
    return at < script.size() && std::holds_alternative<Learn>(script[at].action);
  };
  for (std::size_t at = 0; at < script.size(); ++at) {
    std::visit(sender, script[at].action);
    if (learns(at) && !learns(at + 1)) command(0x03);
  }
  return sender.expected;
}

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
       fmt::format("-Pstream_bench.RESETS_FIRST={:d}", resets_first_),
       "-Pstream_bench.RESET_AT=" + (reset_at_ ? std::to_string(*reset_at_) : "-1")},
      there);
  if (built.status != 0) throw std::runtime_error(built.err);
  return replies_in(run_process(find_program("vvp", "iverilog"), {"stream.vvp"}, there).out);
}

std::vector<std::uint8_t> StreamHost::command_bytes() const {
  std::vector<std::uint8_t> bytes;
  std::istringstream lines(lines_);
  for (std::string word; lines >> word;) {
    word.insert(0, experiment_.word_bits.count / 4 - word.size(), '0');
    for (std::size_t end = word.size(); end > 0; end -= 2)
      bytes.push_back(static_cast<std::uint8_t>(std::stoul(word.substr(end - 2, 2), nullptr, 16)));
  }
  return bytes;
}

std::vector<std::vector<Reply>> StreamHost::read_replies(
    const std::function<std::vector<std::uint8_t>()>& next_word) const {
  const std::size_t frame_words =
      ceil_div(experiment_.workload->us_patterns->shape().pixels() * experiment_.pixel_bits().count,
               experiment_.word_bits.count);
  std::string printed;
  const auto print = [&](const std::vector<std::uint8_t>& word, bool last) {
    printed += fmt::format("0 {:d} ", last);
    for (std::size_t byte = word.size(); byte > 0; --byte) printed += fmt::format("{:02x}", word[byte - 1]);
    printed += '\n';
  };
  for (std::size_t answered = 0; answered < commands_;) {
    const std::vector<std::uint8_t> header = next_word();
    std::size_t words = (header[0] & 7U) == 1 ? frame_words : 0;
    if ((header[0] & 64U) != 0) words = ceil_div(48, experiment_.word_bits.count);
    print(header, words == 0);
    for (std::size_t word = 1; word <= words; ++word) print(next_word(), word == words);
    answered += (header[0] & 8U) == 0 ? 1 : 0;
  }
  return replies_in(printed);
}

std::vector<std::vector<Reply>> StreamHost::replies_in(const std::string& printed) const {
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
    if (word.find_first_of("xX") != std::string::npos)
      throw std::runtime_error(
          fmt::format("the reply to command {} has the header {}", replies.size(), word));
    const auto header = std::stoul(word.substr(word.size() - 2), nullptr, 16);
    std::string frame;
    while (!last && lines >> cycle >> last >> word) frame += word + "\n";
    const auto content = static_cast<Content>(header & 7U);
    if ((content == Content::frame || (header & 64U) != 0) == frame.empty())
      throw std::runtime_error("tlast is misplaced:\n" + printed);
    if (replies.empty() || !replies.back().back().more) replies.emplace_back();
    replies.back().push_back({content == Content::frame ? names[frame] : std::string{name_of(content)},
                              (header & 8U) != 0, (header & 16U) != 0, (header & 32U) != 0, cycle, frame});
  }
  if (!lines.eof() || replies.size() != commands_)
    throw std::runtime_error(
        fmt::format("{} commands got {} replies:\n{}", commands_, replies.size(), printed.substr(0, 2000)));
  return replies;
}

}  // namespace tapline::testing
