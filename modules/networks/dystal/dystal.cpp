#include "modules/networks/dystal/patches.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/palette.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {
namespace {

class Dystal final : public Network {
 public:
  explicit Dystal(const Setup& setup)
      : cs_frames_(*setup.ports.at("cs").frames),
        us_frames_(*setup.ports.at("us").frames),
        patches_(setup),
        recent_(1 + recent_pixels / us_frames_.pixels()),
        metric_(metric_of(setup.parameters)),
        lanes_(setup.parameters.whole("lanes")),
        engines_(setup.parameters),
        pass_(ram().pass()) {}

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    palette_.see(cs_frames_, cs);
    palette_.see(us_frames_, us);
    const Cycles searching = search();
    const Patches::Changes changes = patches_.learn(cs, us);
    const std::uint64_t merged = patches_.averages() ? changes.updated : 0;
    created_ += changes.created;
    merged_ += merged;
    return {searching + engines_.share(changes.created + merged, pass_ + Cycles{1})};
  }

  Cycles recall(FrameId cs, Response& response) override {
    // Free recall searches for the same few frames again and again, so answers are cached.
    Recollection& recent = recent_[index_of(cs) % recent_.size()];
    const std::uint32_t generation = cs_frames_.generation(cs);
    if (recent.cs != cs || recent.generation != generation || recent.lessons != patches_.lessons()) {
      recent.cs = cs;
      recent.generation = generation;
      recent.lessons = patches_.lessons();
      recent.known = patches_.recall(cs, recent.excitation);
    }
    if (!recent.known) {
      ++unknowns_;
      return search();
    }
    const auto& [frame, outputs, match, winner] = recent.excitation;
    response.associations.push_back({.frame = frame, .fetch = Cycles{1}, .field = outputs});
    response.match = match;
    response.winner = winner;
    products_ += us_frames_.pixels();
    return search();
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    // A patch is a window of the CS, and one weight for its neuron's US.
    const std::uint64_t weights = patches_.window_pixels() + 1;
    const std::uint64_t count = patches_.count();
    const std::uint64_t writes = created_ + merged_;
    Hardware parts = engines_.scorers(ram(), metric_);
    parts += {.rams = {ram().ram("patches", count, engines_.compared(), writes),
                       {"weights", count, weight_bits(), Bits{}, writes * weight_bits()}},
              .lanes = {{"outputs", Operation::multiply, engines_.engines(), Bits{8}, products_}}};
    if (!patches_.averages()) return parts;
    return parts += RunningMean::hardware("sums", {weights, lanes_, weight_bits()}, count,
                                          patches_.largest_mean(), merged_);
  }

  Statistics statistics() const override {
    return {{"patches", patches_.count()},
            {"shared_patches", patches_.shared_count()},
            {"searches", engines_.searches()},
            {"unknowns", unknowns_}};
  }

  void list_frames(HeldFrames& held) const override {
    patches_.list_frames(held);
    for (const Recollection& recent : recent_) held.add(recent.excitation.frame);
  }

  State save() const override {
    State state;
    patches_.save(state);
    palette_.save(state);
    return state;
  }

  void load(const State& state) override {
    patches_.load(state);
    palette_.load(state);
  }

 private:
  static constexpr std::size_t recent_pixels = 65'536;

  /// A cached answer. It is valid until the next learning step.
  struct Recollection {
    FrameId cs = no_frame;
    std::uint32_t generation = 0;
    std::uint64_t lessons = 0;
    bool known = false;
    Patches::Excitation excitation;
  };

  Bits weight_bits() const { return Bits{palette_.grey() || patches_.averages() ? 8U : 1U}; }
  FramePort ram() const { return {patches_.window_pixels(), lanes_, weight_bits()}; }

  Cycles search() { return engines_.search(patches_.count(), pass_); }

  const FrameStore& cs_frames_;
  const FrameStore& us_frames_;
  Patches patches_;
  Palette palette_;
  std::vector<Recollection> recent_;
  Metric metric_;
  std::uint64_t lanes_;
  SearchEngines engines_;
  Cycles pass_;

  std::uint64_t unknowns_ = 0;
  std::uint64_t created_ = 0;
  std::uint64_t merged_ = 0;
  std::uint64_t products_ = 0;
};

std::vector<ParameterSpec> dystal_parameters() {
  return {
      metric_parameter(),
      threshold_parameter("vigilance", 1,
                          "The similarity at which a CS merges into a patch (the paper's T_H). At 1, "
                          "only an identical CS does."),
      following(threshold_parameter("low_vigilance", 1,
                                    "The paper's T_L. Between this and `vigilance`, a new patch is made "
                                    "only if a patch with another US fits better."),
                "vigilance"),
      real_parameter(
          "us_tolerance", -1, -1, 1,
          "How far a pixel of the US may differ from a patch's and still merge, as a share of 255. "
          "A negative value means 0 at a `vigilance` of 1, and otherwise 1."),
      recall_threshold_parameter(),
      whole_parameter(
          "field", 0, 0, limits::frame_pixels, "pixels",
          "The side of the square window of the CS that each neuron sees; 0 for the whole frame."),
      {.name = "scaled",
       .fallback = false,
       .description = "Whether a neuron's output is multiplied by its patch's similarity, as in the paper.",
       .free_on_load = true,
       .kept_on_load = true},
      lanes_parameter(),
      engines_parameter(),
      pipeline_parameter()};
}

/// The room for the first patch of every window, and for its index.
std::uint64_t dystal_bytes(const Parameters& parameters, std::size_t inputs, std::size_t outputs) {
  constexpr std::uint64_t index_bytes = 1000;
  const std::uint64_t window = parameters.whole("field") * parameters.whole("field");
  return window == 0 || window >= inputs ? 0 : outputs * (window + index_bytes);
}

}  // namespace

std::unique_ptr<Network> make_dystal(const Setup& setup) { return std::make_unique<Dystal>(setup); }

Kind dystal_kind() {
  return network_kind({.name = "dystal",
                       .description = "The Dystal network (1995): each output neuron stores patches (pairs "
                                      "of a CS and one pixel of the US), and answers from the best match.",
                       .parameters = dystal_parameters(),
                       .statistics = {{"patches", "patches", "Held by all neurons together."},
                                      {"shared_patches", "patches",
                                       "The same, counting a patch that several neurons share only once."},
                                      {"searches", "searches", "In learning and recall."},
                                      {"unknowns", "answers", "Recalls answered with `unknown`."}},
                       .conflict =
                           [](const Parameters& parameters) {
                             const bool crossed =
                                 parameters.real("low_vigilance") > parameters.real("vigilance");
                             return crossed ? "low_vigilance (T_L) cannot be above vigilance (T_H)" : "";
                           },
                       .provides = provides_field,
                       .host_bytes = dystal_bytes},
                      make_dystal);
}

}  // namespace tapline
