#include <utility>

#include "modules/comparators/places/track.hpp"
#include "modules/comparators/whole_tracker.hpp"
#include "modules/core/codebook.hpp"

namespace tapline {
namespace {

/// A code is short, so this tracker stores the CS of every place, its *key*, and compares the keys with the
/// cue during each pass. It therefore needs no network.
class CodeTracker final : public WholeTracker {
 public:
  explicit CodeTracker(const Setup& setup)
      : codes_(*setup.ports.at("cs").codes),
        pixels_(setup.ports.at("cs").shape.pixels()),
        confidence_(setup.parameters.fraction("confidence")),
        track_(setup.parameters, [this](Place place) { return pattern_number(place); }) {}

  Step step(const Token& cs, const Token& us) override {
    Verdict verdict;
    if (us.mode == Mode::recall) {
      verdict = recall(cs);
    } else if (track_.observe(us.mode)) {
      add_place(codes_.contains(cs.frame) ? cs.frame : no_frame, us.frame, us.content == Content::end);
    }
    return {.out = verdict.token(us.mode),
            .winner = verdict.winner,
            .phase = Phase::comparing,
            .cycles = verdict.cycles + Cycles{1}};
  }

  Hardware hardware(const Capacity& /*upstream*/) const override {
    const Bits code = codes_.bits();
    const std::uint64_t swept = track_.rows_swept() * track_.lanes();
    Hardware parts = track_.hardware(codes_.capacity());
    return parts += {.rams = {{"keys", track_.built_rows(), track_.lanes() * code, swept * code,
                               keys_.size() * code, 1, 0, track_.lanes()}},
                     .registers = {{"key", 2 * code}},
                     .lanes = {{"keys", Operation::compare, track_.lanes(), code, swept}},
                     .parameters = {{"CODES", codes_.capacity()}, {"CODE_BITS", code.count}}};
  }

  Statistics statistics() const override { return track_.statistics(); }
  std::uint64_t refusals() const override { return track_.refusals(); }
  std::vector<std::string> warnings() const override { return track_.warnings(); }

  void list_frames(HeldFrames& held) const override {
    held.add(keys_);
    held.add(patterns_);
  }

  State save() const override {
    State state{{{"keys", FrameList{pixels_, keys_}},
                 {"patterns", FrameList{pixels_, patterns_}},
                 {"ends", Wholes(ends_.begin(), ends_.end())}}};
    track_.save(state);
    return state;
  }

  void load(const State& state) override {
    const auto& keys = state.get<FrameList>("keys");
    const auto& patterns = state.get<FrameList>("patterns");
    const auto& ends = state.get<Wholes>("ends");
    State::require(keys.pixels == pixels_ && patterns.pixels == pixels_ &&
                   keys.frames.size() == ends.size() && patterns.frames.size() == ends.size());
    track_.load(state, ends.size());
    for (std::size_t place = 0; place < ends.size(); ++place)
      add_place(keys.frames[place], patterns.frames[place], ends[place] != 0);
  }

  Preload preload(const State& state, const Capacity& /*upstream*/) const override {
    // Learning only appends, so the saved places are the first ones.
    Wholes numbers(state.get<Wholes>("ends").size());
    for (Place place = 0; place < numbers.size(); ++place)
      numbers[place] = ends_[place] ? codes_.capacity() + 1 : codes_.code_of(patterns_[place]);
    Preload preload = track_.preload(state, numbers, codes_.capacity());
    RamImage& keys = preload.image("keys");
    for (Place place = 0; place < numbers.size(); ++place) {
      keys.append(codes_.code_of(keys_[place]), codes_.bits());
      if ((place + 1) % track_.lanes() == 0) keys.end_word();
    }
    return preload;
  }

 private:
  void add_place(FrameId key, FrameId pattern, bool is_end) {
    if (key != no_frame) {
      if (lists_.size() <= index_of(key)) lists_.resize(index_of(key) + 1);
      std::uint32_t& list = lists_[index_of(key)];
      list = offers_.append(list, static_cast<Place>(keys_.size()));
    }
    keys_.push_back(key);
    patterns_.push_back(pattern);
    ends_.push_back(is_end);
  }

  std::uint32_t pattern_number(Place place) const {
    constexpr std::uint32_t end_marker = 0xfffffffeU;
    return ends_[place] ? end_marker : static_cast<std::uint32_t>(patterns_[place]);
  }

  Cycles follow(const Token& cs) {
    const bool known = codes_.contains(cs.frame);
    if (known && index_of(cs.frame) < lists_.size() && lists_[index_of(cs.frame)] != 0)
      offers_.offer(lists_[index_of(cs.frame)], no_frame);
    const Track::Frame otherwise = cs.is_frame() ? Track::Frame::unknown : Track::Frame::gap;
    const Cycles cycles = track_.follow(known ? Track::Frame::known : otherwise, offers_);
    offers_.end_step();
    return cycles;
  }

  Verdict recall(const Token& cs) {
    const Cycles passes = follow(cs);
    const CandidateSet& candidates = track_.candidates();
    Place first = no_place;
    bool tied = false;
    candidates.for_each_answer([&](Place place) {
      tied = first != no_place && pattern_number(place) != pattern_number(first);
      first = std::min(first, place);
      return !tied;
    });
    const auto [votes, voters] = track_.support();
    Verdict verdict =
        judge(candidates.empty() ? no_frame : patterns_[first], votes, voters, tied, confidence_);
    // The dictionary had no room for this place's frame.
    if (verdict.content == Content::end && !ends_[first]) verdict.content = Content::unknown;
    if (!tied && !candidates.empty()) verdict.winner = first;
    verdict.names_place = true;
    verdict.cycles += passes;
    return verdict;
  }

  const Codebook& codes_;
  std::size_t pixels_;
  Fraction confidence_;
  Track track_;
  Sequence keys_;      ///< The CS of each place.
  Sequence patterns_;  ///< Its US.
  std::vector<bool> ends_;
  /// The hardware compares the key of every place. The host lists the places of each key instead.
  Offers offers_;
  std::vector<std::uint32_t> lists_;  ///< For each key, its association in `offers_`, or 0.
};

}  // namespace

Kind code_tracker_kind() {
  std::vector<ParameterSpec> parameters = Track::parameters();
  parameters.insert(parameters.begin(), confidence_parameter());
  return whole_tracker_kind(
      {.name = "code_tracker",
       .description =
           "A tracker on a dictionary's codes. It stores the sequences itself, and needs no network.",
       .ports = {{"cs", Direction::input, ChannelType::token, "The code of the frame before."},
                 {"us", Direction::input, ChannelType::token, "The step's mode, and the code to learn."},
                 {"out", Direction::output, ChannelType::token, "The next code, or why there is none."}},
       .parameters = std::move(parameters),
       .statistics = Track::statistic_specs(),
       .keeps_binary = always_binary,
       .voting = VotingRule::tracking,
       .stores_exactly = [](const Parameters& values) { return values.whole("place_capacity") == 0; },
       .codes = Codes::needed,
       .verilog =
           Verilog{
               .module = "tapline_code_tracker", .lacks = counter_lanes_in_verilog, .reports_full = true}},
      [](const Setup& setup) { return std::make_unique<CodeTracker>(setup); });
}

}  // namespace tapline
