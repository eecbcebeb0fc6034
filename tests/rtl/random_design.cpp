#include "tests/rtl/random_design.hpp"

#include <fmt/format.h>

#include <vector>

#include "modules/core/random.hpp"
#include "modules/core/text.hpp"

namespace tapline::testing {
namespace {

/// Frames are few and small, so that ties, shared successors and full networks are common.
class RandomDesign {
 public:
  RandomDesign(const Sandbox& sandbox, std::uint64_t seed)
      : sandbox_(sandbox), random_{seed}, layout_(seed % 5), grey_(seed % 3 == 0), frames_(between(3, 9)) {
    config_ = fmt::format("seed: {}\npatterns: {{file: cs.idx}}\n", seed);
  }

  std::string write() {
    write_frames("cs.idx");
    if (layout_ == coded) {
      coded_design();
    } else {
      config_ += "topology:\n  modules:\n";
      layout_ == associator ? lone_network() : voting_networks();
      config_ += "  connections: [" + joined(connections_) + "]\n";
    }
    config_ += "script:\n";
    for (std::uint64_t round = between(2, 3); round > 0; --round) {
      for (std::uint64_t entry = between(1, 3); entry > 0; --entry) learn();
      if (round == 2) sandbox_.write("earlier.yaml", config_);
      for (std::uint64_t entry = between(2, 4); entry > 0; --entry) ask();
    }
    sandbox_.write("config.yaml", config_);
    return config_;
  }

 private:
  enum Layout : std::uint8_t { separate_lines, chained_lines, associator, with_extras, coded };

  std::uint64_t between(std::uint64_t low, std::uint64_t high) { return low + random_.below(high - low + 1); }
  bool one_in(std::uint64_t chances) { return random_.below(chances) == 0; }
  std::string any_of(const std::vector<std::string>& words) { return words[random_.below(words.size())]; }
  std::string word_width() { return any_of({"1", "2", "3", "5", "8", "16", "100"}); }

  char pixel() { return static_cast<char>(grey_ ? random_.below(256) : 255 * random_.below(2)); }

  /// Some are constant, and some differ from the one before in a single pixel.
  void write_frames(const std::string& name) {
    const std::uint64_t height = between(1, 5);
    const std::uint64_t width = between(1, 7);
    std::string file{0, 0, 8, 3};
    for (const std::uint64_t size : {frames_, height, width}) file += {0, 0, 0, static_cast<char>(size)};
    std::string frame(height * width, '\0');
    for (std::uint64_t number = 0; number < frames_; ++number) {
      if (one_in(6)) {
        frame.assign(frame.size(), pixel());
      } else if (one_in(3)) {
        frame[random_.below(frame.size())] ^= '\xff';
      } else {
        for (char& value : frame) value = pixel();
      }
      file += frame;
    }
    sandbox_.write(name, file);
  }

  void add(const std::string& name, const std::string& kind, std::vector<std::string> settings = {}) {
    settings.insert(settings.begin(), "kind: " + kind);
    config_ += fmt::format("    {}: {{{}}}\n", name, joined(settings));
  }

  std::vector<std::string> search_settings() {
    std::vector<std::string> settings{
        "similarity: " + any_of({"pearson", "cosine", "euclidean", "manhattan", "manhattan"}),
        "recall_threshold: " + any_of({"0", "0.2", "0.5", "0.8", "1"}), "lanes: " + word_width(),
        "engines: " + any_of({"1", "1", "2", "3", "6"}), fmt::format("pipeline: {}", between(4, 28))};
    if (one_in(3)) settings.push_back(fmt::format("capacity: {}", between(1, 8)));
    if (one_in(3)) settings.push_back(fmt::format("weight_bits: {}", between(1, 7)));
    return settings;
  }

  std::vector<std::string> vote_settings(const std::string& kind) {
    std::vector<std::string> settings{"confidence: " + any_of({"0", "1/2", "2/3", "2/3", "3/4", "1"})};
    if (kind != "set_comparator") settings.push_back("counter_lanes: " + word_width());
    if (kind.ends_with("tracker"))
      settings.push_back("window: " + any_of({"1", "2", "5", "16"}) + any_of({"", ", recovers: false"}));
    if (kind != "code_tracker") settings.push_back("lanes: " + word_width());
    if (kind == "place_tracker") settings.push_back("engines: " + any_of({"1", "2", "3"}));
    return settings;
  }

  void coded_design() {
    const std::size_t core = random_.below(3);
    std::vector<std::string> dictionary = search_settings();
    if (one_in(3)) dictionary.emplace_back("vigilance: 0.7");
    std::vector<std::string> vote =
        vote_settings(std::array{"set_comparator", "place_comparator", "code_tracker"}[core]);
    config_ += fmt::format("topology: coded\nset:\n  core: {}\n  dictionary: {{{}}}\n  core.vote: {{{}}}\n",
                           std::array{"mann", "tagged", "tracker"}[core], joined(dictionary), joined(vote));
    if (core > 0)
      config_ += fmt::format("  core.{}.place_capacity: {}\n", core == 1 ? "net" : "vote", place_capacity_);
    if (core == 2) return;
    config_ += "  delays: " + any_of({"[1]", "[1, 2]", "[1, 2, 3]", "[2, 30]", "1..9"}) + "\n";
    if (one_in(3)) config_ += fmt::format("  core.net.association_capacity: {}\n", between(1, 12));
  }

  void add_network(const std::string& name, const std::string& cs) {
    std::vector<std::string> settings = search_settings();
    settings.push_back("bus: " + word_width());
    if (one_in(2)) settings.emplace_back("when_full: evict");
    if (comparator_ != "set_comparator" || one_in(5))
      settings.push_back(fmt::format("places: true, place_capacity: {}", place_capacity_));
    if (one_in(4)) settings.push_back(fmt::format("association_capacity: {}", between(1, 12)));
    add(name, "mcpn", settings);
    connections_.insert(connections_.end(), {cs + " -> " + name + ".cs", "us -> " + name + ".us"});
  }

  void lone_network() {
    write_frames("us.idx");
    config_.insert(0, "us_patterns: {file: us.idx}\n");
    add_network("net", "cs");
    connections_.emplace_back("net.out -> sets");
  }

  void voting_networks() {
    add("gate", "input_gate");
    add("vote", comparator_, vote_settings(comparator_));
    connections_ = {"cs -> gate.external", "vote.out -> gate.feedback", "gate.out -> out",
                    "vote.out -> answer"};
    std::string tap = "gate.out";
    for (std::uint64_t number = 1, networks = one_in(8) ? 8 : between(1, 4); number <= networks; ++number) {
      const std::string line = fmt::format("line{}", number);
      const std::uint64_t steps =
          layout_ == chained_lines ? between(1, 2) : number + random_.below(3) / 2 * 2;
      add(line, "delay_line", {fmt::format("steps: {}", steps), "bus: " + word_width()});
      connections_.push_back(fmt::format("{} -> {}.in", layout_ == chained_lines ? tap : "gate.out", line));
      tap = line + ".out";
      add_network(fmt::format("net{}", number), tap);
      connections_.push_back(fmt::format("net{}.out -> vote.in", number));
    }
    if (layout_ != with_extras) return;
    add_network("lister", tap);
    add("unread", "delay_line");
    connections_.insert(connections_.end(), {"lister.out -> sets", "us -> unread.in"});
  }

  std::vector<std::string> sequence(std::uint64_t length) {
    std::vector<std::string> names(length);
    for (std::string& name : names) name = std::to_string(random_.below(frames_));
    return names;
  }

  void learn() {
    learned_ = sequence(between(2, 7));
    std::string options = any_of({"", ", cyclic: true", ", end: open"});
    if (layout_ == associator) options += ", us: [" + joined(sequence(learned_.size())) + "]";
    if (one_in(5)) options += ", noise: 0.1";
    config_ += fmt::format("  - {{learn: [{}]{}}}\n", joined(learned_), options);
  }

  void ask() {
    std::vector<std::string> cue = one_in(4) ? sequence(4) : learned_;
    cue.resize(between(1, cue.size()));
    if (cue.size() > 2 && one_in(3)) cue[cue.size() - 2] = "null";
    std::string verb = any_of({"recall", "recall", "predict"});
    if (layout_ == associator || (layout_ == with_extras && one_in(2))) verb = "list";
    std::string options = any_of({"", ", noise: 0.1", ", noise: 0.3"});
    if (verb == "recall") options += ", steps: 6";
    if (verb == "list" && one_in(2)) options += fmt::format(", first: {}", between(1, 3));
    config_ += fmt::format("  - {{{}: [{}]{}}}\n", verb, joined(cue), options);
  }

  const Sandbox& sandbox_;
  Random random_;
  std::uint64_t layout_;
  bool grey_;
  std::uint64_t frames_;
  std::string comparator_ = any_of({"set_comparator", "place_comparator", "place_tracker"});
  std::uint64_t place_capacity_ = one_in(4) ? between(1, 20) : 0;
  std::string config_;
  std::vector<std::string> connections_;
  std::vector<std::string> learned_;
};

}  // namespace

std::string write_random_design(const Sandbox& sandbox, std::uint64_t seed) {
  return RandomDesign(sandbox, seed).write();
}

}  // namespace tapline::testing
