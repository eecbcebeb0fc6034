#include <algorithm>

#include "modules/comparators/places/place_patterns.hpp"
#include "modules/comparators/places/place_vote.hpp"
#include "modules/comparators/places/track.hpp"
#include "modules/parts/slots.hpp"

namespace tapline {
namespace {

class PlaceTracker final : public VotingComparator {
 public:
  explicit PlaceTracker(const Setup& setup)
      : vote_(setup),
        patterns_(setup, vote_.choice()),
        track_(setup.parameters, [this](Place place) { return patterns_.number_at(place); }) {
    const std::vector<Steps>& delays = setup.ports.at("in").delays;
    tracked_input_ = static_cast<std::size_t>(std::ranges::min_element(delays) - delays.begin());
  }

  Cycles take(std::size_t input, const Answer& answer) override {
    return input == tracked_input_ ? VotingComparator::take(input, answer) : Cycles{1};
  }

  Hardware hardware(const Capacity& upstream) const override {
    // The last frame of an open sequence is a pattern of the tracker, but not a neuron of the network.
    const std::uint64_t patterns = std::max<std::uint64_t>(patterns_.patterns(), upstream.frames + 1);
    const std::uint64_t rows = track_.built_rows();
    Hardware parts = track_.hardware(patterns);
    parts += patterns_.hardware(patterns, vote_.frames_read());
    parts += vote_.hardware();
    if (!exact()) parts.rams.push_back(vote_.held_frames(vote_.most_held()));
    parts.capacity.frames = patterns;
    parts += slot_locator(parts.capacity.places, track_.lanes());
    return parts +=
           {.rams = {{"marks", rows, Bits{track_.lanes()}, Bits{track_.rows_swept() * track_.lanes()},
                      Bits{places_offered_}, 1, 0, track_.lanes()}},
            .registers = {{"patterns", link_bits(patterns + 1)}},
            .lanes = {{"lane", Operation::gate, 2 * track_.lanes(), Bits{1}}},
            .parameters = {{"TRACKED", tracked_input_}}};
  }

  Statistics statistics() const override {
    Statistics all = track_.statistics();
    all.insert({{"patterns", patterns_.patterns()}, {"places_offered", places_offered_}});
    return all;
  }

  std::uint64_t refusals() const override { return track_.refusals(); }

  void list_frames(HeldFrames& held) const override {
    patterns_.list_frames(held);
    offers_.list_frames(held);
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = track_.warnings();
    if (vote_.choice().inputs > 1)
      all.emplace_back("a tracker needs one network, so it ignores all but the one with the shortest delay");
    return all;
  }

  State save() const override {
    State state;
    track_.save(state);
    patterns_.save(state);
    return state;
  }

  void load(const State& state) override {
    patterns_.load(state);
    track_.load(state, patterns_.places());
  }

  Preload preload(const State& state, const Capacity& upstream) const override {
    const std::uint64_t patterns = hardware(upstream).capacity.frames;
    Preload preload = track_.preload(state, PlacePatterns::numbers_in_hardware(state, patterns), patterns);
    patterns_.preload(preload, state);
    return preload;
  }

 private:
  bool exact() const { return vote_.choice().agreement.exact(); }

  Cycles learn(std::size_t /*input*/, const Answer& us) override { return patterns_.learn(us); }

  Cycles count(std::size_t /*input*/, const Answer& answer) override {
    if (!offers_.add(answer.places, answer.frame, track_.places()))
      throw InputError("a network offers one place in two associations; is the loaded memory damaged?");
    places_offered_ += answer.places.size();
    return Cycles{answer.places.size()} + (exact() ? Cycles{} : vote_.hold_frame());
  }

  Verdict elect(std::uint32_t voters) override {
    const bool known = !offers_.offered().empty();
    const Track::Frame otherwise = voters > 0 ? Track::Frame::unknown : Track::Frame::gap;
    Cycles cycles = Cycles{1} + track_.follow(known ? Track::Frame::known : otherwise, offers_);
    // The hardware marks each place on offer, and must then wipe the marks.
    if (known) cycles += Cycles{track_.rows()};
    Verdict verdict = vote();
    verdict.cycles += cycles + (verdict.content == Content::frame ? patterns_.fetch_latency() : Cycles{});
    return verdict;
  }

  Cycles rest(Mode mode) override {
    if (track_.observe(mode)) patterns_.add_place();
    return Cycles{1};
  }

  void clear_votes() override {
    offers_.end_step();
    vote_.end_step();
  }

  Verdict vote() {
    bool with_pattern = false;
    bool without_pattern = false;
    track_.candidates().for_each_answer([&](Place place) {
      (patterns_.has_pattern(place) ? with_pattern : without_pattern) = true;
      vote_.nominate(place, pattern_at(place));
      return !vote_.surely_tied();
    });
    const auto [votes, voters] = track_.support();
    Verdict verdict = vote_.decide(votes, voters);
    if (verdict.content == Content::end && without_pattern)
      verdict.content = with_pattern ? Content::ambiguous : Content::unknown;
    return verdict;
  }

  /// After noisy training the network's mean is the better one: it blends only frames that followed one CS.
  FrameId pattern_at(Place place) const {
    return !exact() && offers_.has(place) ? offers_.frame_at(place) : patterns_.at(place);
  }

  PlaceVote vote_;
  PlacePatterns patterns_;
  Offers offers_;
  Track track_;
  std::size_t tracked_input_ = 0;
  std::uint64_t places_offered_ = 0;
};

}  // namespace

Kind place_tracker_kind() {
  std::vector<ParameterSpec> parameters = Track::parameters();
  parameters.push_back(engines_parameter());
  std::vector<StatisticSpec> statistics = Track::statistic_specs();
  statistics.insert(statistics.end(), {{"patterns", "frames", "Distinct patterns that the places name."},
                                       {"places_offered", "places", "Places that the network offered."}});
  const auto lacks = [](const Parameters& values, bool on_codes) {
    const std::string engines = beyond_verilog(values, "engines");
    return engines.empty() ? counter_lanes_in_verilog(values, on_codes) : engines;
  };
  return FrameChoice::describe(
      {.name = "place_tracker",
       .description =
           "Follows the cue through the learned places, and outputs the frame of those where it may be.",
       .parameters = std::move(parameters),
       .statistics = std::move(statistics),
       .keeps_binary = [](const Parameters& values) { return values.real("agreement") == 1; },
       .needs = Extra::places,
       .voting = VotingRule::tracking,
       .verilog = Verilog{.module = "tapline_place_tracker",
                          .lacks = lacks,
                          .reports_full = true,
                          .extra_wires = place_wires()}},
      [](const Setup& setup) { return std::make_unique<PlaceTracker>(setup); });
}

}  // namespace tapline
