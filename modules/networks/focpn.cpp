#include <fmt/format.h>

#include <algorithm>

#include "modules/core/random.hpp"
#include "modules/frames/frame_index.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/levels.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {
namespace {

/// Hecht-Nielsen's forward-only counterpropagation network (1999, section II).
class Focpn final : public Network {
 public:
  explicit Focpn(const Setup& setup)
      : cs_frames_(*setup.ports.at("cs").frames),
        us_frames_(*setup.ports.at("us").frames),
        size_(setup.parameters.whole("neurons")),
        cs_decay_(setup.parameters.real("decay")),
        us_decay_(setup.parameters.real("us_decay")),
        metric_(metric_of(setup.parameters)),
        vigilance_(threshold_of(setup.parameters, "vigilance")),
        recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
        starts_random_(setup.parameters.choice("start") == "random"),
        competition_(cs_frames_, metric_),
        searched_(cs_frames_.pixels(), setup.parameters.whole("lanes"), Bits{8}),
        fetched_(us_frames_.pixels() + 1, setup.parameters.whole("bus"), Bits{8}),
        engines_(setup.parameters) {
    Random random{setup.seed, setup.parameters.whole("seed")};
    while (starts_random_ && neurons_.size() < size_) {
      Levels incoming(cs_frames_.pixels() + 1);
      std::ranges::generate(incoming.begin(), incoming.end() - 1, [&] { return random.unit() * full_level; });
      commit({.incoming = std::move(incoming)});
    }
  }

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    const Cycles searching = search();
    const Slot winner = compete(cs);
    Unit& neuron = neurons_[winner];
    approach(neuron.incoming, TargetLevels(cs_frames_, cs), cs_decay_, neuron.wins);
    approach(neuron.outgoing, TargetLevels(us_frames_, us), us_decay_, neuron.wins);
    ++neuron.wins;
    ++lessons_;
    competition_.replace(winner, round_levels(cs_frames_, neuron.incoming, all_shades));
    return {searching + searched_.pass() + fetched_.pass() + Cycles{2}, winner};
  }

  Cycles recall(FrameId cs, Response& response) override {
    const Match match = competition_.best(cs, recall_threshold_);
    if (match.winners.empty() || neurons_[match.winners.front()].wins == 0) {
      ++unknowns_;
      return search();
    }
    const Levels& outgoing = neurons_[match.winners.front()].outgoing;
    response.associations.push_back({.frame = round_levels(us_frames_, outgoing, all_shades),
                                     .fetch = fetched_.pass() + Cycles{2},
                                     .field = outgoing});
    response.match = static_cast<float>(similarity_of(metric_, match.score));
    response.winner = match.winners.front();
    return search();
  }

  void count_fetch(const Association& /*association*/) override { ++fetches_; }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    // Searches and fetches read the upper half of each 16-bit weight, which is a pixel.
    const std::uint64_t moved = lessons_ * (cs_frames_.pixels() + us_frames_.pixels() + 1);
    Hardware parts = engines_.scorers(searched_, metric_);
    return parts +=
           {.rams = {searched_.ram("incoming", 2 * size_, engines_.compared() + 2 * lessons_, 2 * lessons_),
                     fetched_.ram("outgoing", 2 * size_, fetches_ + 2 * lessons_, 2 * lessons_),
                     {"wins", size_, Bits{16}, lessons_ * Bits{16}, lessons_ * Bits{16}}},
            .lanes = {{"steps", Operation::add, 2 * searched_.word_pixels(), Bits{16}, 2 * moved},
                      {"rates", Operation::multiply, searched_.word_pixels(), Bits{16}, moved}}};
  }

  Statistics statistics() const override {
    const auto used = std::ranges::count_if(neurons_, [](const Unit& neuron) { return neuron.wins > 0; });
    return {{"used_neurons", used},
            {"searches", engines_.searches()},
            {"unknowns", unknowns_},
            {"crowded", crowded_}};
  }

  std::vector<std::string> warnings() const override {
    if (crowded_ == 0) return {};
    return {
        fmt::format("all {} neurons are in use, so {} new frames were blended into others", size_, crowded_)};
  }

  void list_frames(HeldFrames& held) const override { competition_.list_frames(held); }

  State save() const override {
    Wholes wins;
    Reals weights;
    for (const Unit& neuron : neurons_) {
      wins.push_back(neuron.wins);
      weights.insert(weights.end(), neuron.incoming.begin(), neuron.incoming.end() - 1);
      weights.insert(weights.end(), neuron.outgoing.begin(), neuron.outgoing.end());
    }
    return {{{"wins", std::move(wins)}, {"weights", std::move(weights)}}};
  }

  void load(const State& state) override {
    const auto& wins = state.get<Wholes>("wins");
    const auto& weights = state.get<Reals>("weights");
    const std::size_t inputs = cs_frames_.pixels();
    const std::size_t row = inputs + us_frames_.pixels() + 1;
    State::require(wins.size() <= size_ && weights.size() == wins.size() * row &&
                   std::ranges::all_of(weights, [](double weight) { return weight > -1 && weight < 256; }));
    neurons_.clear();
    competition_ = FrameIndex(cs_frames_, metric_);
    for (const double* next = weights.data(); neurons_.size() < wins.size(); next += row) {
      commit({{next, next + inputs}, {next + inputs, next + row}, wins[neurons_.size()]});
    }
  }

 private:
  struct Unit {
    Levels incoming{};  ///< Its end flag stays 0.
    Levels outgoing{};
    std::uint64_t wins = 0;
  };

  Slot commit(Unit neuron) {
    neuron.incoming.resize(cs_frames_.pixels() + 1);
    neuron.outgoing.resize(us_frames_.pixels() + 1);
    return competition_.add(
        round_levels(cs_frames_, neurons_.emplace_back(std::move(neuron)).incoming, all_shades));
  }

  Slot compete(FrameId cs) {
    if (const auto known = competition_.best(cs, vigilance_).first()) return *known;
    if (neurons_.size() < size_) return commit({});
    if (!starts_random_) ++crowded_;
    // All scores of 0 tie, and the first neuron wins a tie.
    return competition_.best(cs, Score{1}).first().value_or(0);
  }

  static void approach(Levels& weights, const TargetLevels& target, double decay, std::uint64_t wins) {
    const double slowness = 1 + decay * static_cast<double>(wins);
    for (std::size_t at = 0; at < weights.size(); ++at) weights[at] += (target[at] - weights[at]) / slowness;
  }

  Cycles search() { return engines_.search(neurons_.size(), searched_.pass()); }

  FrameStore& cs_frames_;
  FrameStore& us_frames_;
  std::uint64_t size_;
  double cs_decay_;
  double us_decay_;
  Metric metric_;
  Score vigilance_;
  Score recall_threshold_;
  bool starts_random_;
  std::vector<Unit> neurons_;  ///< Those that are in use so far.
  FrameIndex competition_;     ///< Their rounded incoming weights.

  FramePort searched_;
  FramePort fetched_;
  SearchEngines engines_;
  std::uint64_t lessons_ = 0;
  std::uint64_t fetches_ = 0;
  std::uint64_t unknowns_ = 0;
  std::uint64_t crowded_ = 0;
};

std::vector<ParameterSpec> focpn_parameters() {
  return {whole_parameter("neurons", 1024, 1, 10'000'000, "neurons", "The size of the competitive layer."),
          choice_parameter(
              "start", {"samples", "random"},
              "Whether each neuron starts from the first new CS that it is given, or from random weights."),
          whole_parameter("seed", 0, 0, 1'000'000'000, "",
                          "Gives other random weights without changing the experiment's seed."),
          real_parameter("decay", 1, 0, 1000,
                         "After n wins, the incoming weights learn at the rate 1 / (1 + n x decay)."),
          following(real_parameter("us_decay", 1, 0, 1000, "The same for the outgoing weights."), "decay"),
          metric_parameter(),
          threshold_parameter("vigilance", 1,
                              "If no neuron is this similar to a CS, an unused neuron learns it."),
          recall_threshold_parameter(),
          lanes_parameter(),
          engines_parameter(),
          bus_parameter(),
          pipeline_parameter()};
}

}  // namespace

std::unique_ptr<Network> make_focpn(const Setup& setup) { return std::make_unique<Focpn>(setup); }

Kind focpn_kind() {
  return network_kind(
      {.name = "focpn",
       .description = "Forward-only counterpropagation: a fixed number of neurons compete for each CS, and "
                      "each recalls one US.",
       .parameters = focpn_parameters(),
       .statistics = {{"used_neurons", "neurons", "Those that have won at least once."},
                      {"searches", "searches", "Searches for the best neuron, in learning and recall."},
                      {"unknowns", "answers", "Recalls answered with `unknown`."},
                      {"crowded", "frames", "New frames that found no unused neuron."}},
       .provides = provides_field,
       .host_bytes =
           [](const Parameters& parameters, std::size_t inputs, std::size_t outputs) {
             return parameters.whole("neurons") * (inputs + outputs + 2) * sizeof(double);
           }},
      make_focpn);
}

}  // namespace tapline
