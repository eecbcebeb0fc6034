#include "tests/tally/trained_tally.hpp"

#include <algorithm>

#include "sim/run/listening.hpp"

namespace tapline::testing {

std::int64_t field_of(const Wholes& bytes, std::size_t first, std::size_t bits) {
  std::int64_t value = 0;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    const auto set = static_cast<std::int64_t>(bytes[(first + bit) / 8] >> (first + bit) % 8 & 1U);
    value += (bit + 1 == bits ? -set : set) * (std::int64_t{1} << bit);
  }
  return value;
}

void add_literal_votes(const State& network, const std::vector<Pixels>& cue, std::size_t vote_bits,
                       std::span<std::int64_t> totals) {
  const auto& neurons = network.get<Wholes>("neurons");
  const auto& votes = network.get<Wholes>("votes");
  const std::size_t channels = cue.front().size();
  const auto sample = [&](std::size_t index) -> std::int64_t {
    const std::size_t age = index / channels / 2 * network.get<Wholes>("delay")[0] + index / channels % 2;
    return cue[cue.size() - 1 - std::min(age, cue.size() - 1)][index % channels];
  };
  for (std::size_t group = 0; group < neurons.size() / 50; ++group) {
    Totals scores(8);
    std::vector<std::size_t> rows;
    for (std::size_t neuron = 0; neuron < 8; ++neuron) {
      const std::size_t bit = 8 * (50 * group + 18 + 4 * neuron);
      for (std::size_t input = 0; input < 9; ++input) {
        const std::size_t word = neurons[50 * group + 2 * input] + 256 * neurons[50 * group + 2 * input + 1];
        const std::size_t index = word % 32768;
        scores[neuron] += field_of(neurons, bit + 2 * input, 2) *
                          (sample(index) - (word >= 32768 ? sample(index + channels) : 128));
      }
      if (scores[neuron] > field_of(neurons, bit + 18, 14)) rows.push_back(8 + neuron);
    }
    rows.push_back(static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin()));
    for (std::size_t column = 0; column < totals.size(); ++column) {
      for (const std::size_t row : rows)
        totals[column] += field_of(votes, 8 * (16 * (group * totals.size() + column) + row), vote_bits);
    }
  }
}

Sequence random_cue(FrameStore& frames, std::size_t length, Random& random) {
  Sequence cue;
  std::vector<std::uint8_t> frame(frames.pixels());
  while (cue.size() < length) {
    for (std::uint8_t& sample : frame) {
      if (random.below(3) > 0)
        sample = static_cast<std::uint8_t>(random.below(2) == 0 ? random.below(256) : 255 * random.below(2));
    }
    cue.push_back(random.below(10) == 0 ? no_frame : frames.intern(frame));
  }
  return cue;
}

TrainedTally::TrainedTally(const Waves& waves, const std::string& settings)
    : TrainedTally("train.ts", waves.text(), "", settings) {}

TrainedTally::TrainedTally(const Strokes& strokes, const std::string& settings)
    : TrainedTally("train.csv", strokes.text(), ", events: {column: label}", settings) {}

TrainedTally::TrainedTally(const std::string& file, const std::string& text, const std::string& options,
                           const std::string& settings)
    : experiment_([&] {
        box_.write(file, text);
        const std::string config = "topology: tally\nset: {" + settings + "}\ndata: {train: {file: " + file +
                                   ", scale: [0, 255]" + options + "}}\nscript: [learn: {data: train}]";
        return load_experiment(box_.write("config.yaml", config), {}, registry_);
      }()),
      simulation_(experiment_, {}, {}),
      turn_(simulation_.kernel()) {
  for (const Entry& entry : experiment_.workload->script) {
    const auto& learn = std::get<Learn>(entry.action);
    learn.stream ? learn_stream(driver, *learn.stream, experiment_) : driver.learn(learn.sequence);
  }
  driver.settle();
}

std::vector<State> TrainedTally::states() const {
  std::vector<State> all = simulation_.states();
  std::erase(all, State{});
  return all;
}

}  // namespace tapline::testing
