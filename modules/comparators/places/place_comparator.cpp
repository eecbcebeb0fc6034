#include <algorithm>
#include <utility>

#include "modules/comparators/places/place_map.hpp"
#include "modules/comparators/places/vote_tree.hpp"
#include "modules/parts/slots.hpp"

namespace tapline {
namespace {

/// Counting this many votes, per step and per association, takes little time beside the handshakes.
constexpr std::uint64_t free_step_votes = 64;
constexpr std::uint64_t free_offer_votes = 16;

/// At first it counts each vote, as the hardware does. If long lists of places make that slow, it starts to
/// record the networks' offers, and then searches a `VoteTree` of them. The verdicts are the same.
class PlaceComparator final : public VotingComparator {
 public:
  explicit PlaceComparator(const Setup& setup)
      : vote_(setup),
        lanes_(setup.parameters.whole("counter_lanes")),
        capacity_(setup.parameters.whole("place_capacity")) {}

  Hardware hardware(const Capacity& /*upstream*/) const override {
    const FrameChoice& choice = vote_.choice();
    const Bits counter = link_bits(choice.inputs);
    const std::uint64_t places = std::max(capacity_, places_);
    // To test equality, it compares each frame with the leader's as it arrives. To score, it must keep all.
    Hardware parts = vote_.hardware();
    parts.capacity.places = places;
    parts += slot_counter(places, lanes_);
    parts += slot_locator(places, lanes_);
    parts +=
        {.rams = {vote_.held_frames(choice.agreement.exact() ? 1 : vote_.most_held()),
                  {"votes", ceil_div(places, lanes_), lanes_ * counter, places_offered_ * counter,
                   (places_offered_ + wiped_) * counter, 1, 0, lanes_}},
         .registers = {{"voted place", link_bits(places) + Bits{choice.inputs - 1}},
                       {"cast vote", choice.wide_stages() * (2 * link_bits(places) + counter + Bits{6})}},
         .lanes = {{"counter", Operation::select, lanes_, counter},
                   {"inputs", Operation::select, choice.inputs - 1, link_bits(places)},
                   {"lane", Operation::gate, lanes_, Bits{1}},
                   {"votes", Operation::add, 1, counter, places_offered_}},
         .parameters = {{"LANES", choice.ram.word_pixels()}, {"COUNTER_LANES", lanes_}, {"PLACES", places}}};
    return parts += quorum_parameters(choice.confidence);
  }

  Statistics statistics() const override {
    return {{"places", places_}, {"places_offered", places_offered_}};
  }

  std::uint64_t refusals() const override { return refused_; }

  void list_frames(HeldFrames& held) const override {
    vote_.list_frames(held);
    for (const Offers& network : networks_) network.list_frames(held);
  }

  /// Saves a zero for each counter rather than their number, so that a file cannot claim more places than it
  /// holds.
  State save() const override { return {{{"counters", Wholes(places_)}}}; }

  void load(const State& state) override {
    places_ = state.get<Wholes>("counters").size();
    require_room(places_, capacity_, "place_capacity");
  }

  Preload preload(const State& state, const Capacity& /*upstream*/) const override {
    return {.parameters = {{"LOADED", state.get<Wholes>("counters").size()}}};
  }

 private:
  Cycles count(std::size_t input, const Answer& answer) override {
    if (!networks_.empty() && !networks_[input].add(answer.places, answer.frame, places_)) stop_recording();
    if (networks_.empty()) {
      check_places(answer.places, places_);
      count_votes(answer.places, answer.frame);
    }
    step_votes_ += answer.places.size();
    free_votes_ += free_offer_votes;
    return Cycles{answer.places.size() + 2 * stages()} + locating_cycles(lanes_) + vote_.hold_frame();
  }

  Verdict elect(std::uint32_t voters) override {
    Verdict verdict = vote_.decide(most_votes(), voters);
    verdict.cycles += Cycles{stages() + ceil_div(places_, lanes_)};
    wiped_ += places_;
    return verdict;
  }

  Cycles rest(Mode mode) override {
    if (mode == Mode::learn) ++(capacity_ == 0 || places_ < capacity_ ? places_ : refused_);
    return Cycles{stages()};
  }

  std::uint64_t stages() const { return vote_.choice().wide_stages(); }

  void clear_votes() override {
    vote_.end_step();
    zero_ = best_;
    places_offered_ += std::exchange(step_votes_, 0);
    free_votes_ = free_step_votes;
    for (Offers& network : networks_) network.end_step();
    review();
  }

  /// Nominates the places with the most votes, and returns those votes.
  std::uint32_t most_votes() {
    if (tree_ && step_votes_ > free_votes_) {
      if (const auto votes = tree_->search(step_votes_ / VoteTree::look_up_votes, vote_)) {
        excess_ += tree_->loose_work() * VoteTree::look_up_votes;
        return *votes;
      }
    }
    count_recorded_votes();
    excess_ += step_votes_ - std::min(step_votes_, free_votes_);
    return static_cast<std::uint32_t>(best_ - zero_);
  }

  /// Acts each time that counting has taken about as long as building a tree would.
  void review() {
    const std::size_t inputs = vote_.choice().inputs;
    if (excess_ <= (128 + 8 * inputs) * places_ || lists_overlap_) return;
    excess_ = 0;
    if (networks_.empty()) {
      networks_.resize(inputs);
    } else if (std::ranges::any_of(networks_, &Offers::keys_are_stale)) {
      tree_.emplace(networks_, places_);
    }
  }

  /// For a user's network that keeps a place in several associations, which `Offers` cannot record.
  void stop_recording() {
    count_recorded_votes();
    tree_.reset();
    networks_.clear();
    lists_overlap_ = true;
  }

  void count_recorded_votes() {
    for (const Offers& network : networks_) {
      for (const std::uint32_t association : network.offered()) {
        const std::span<const Place> places = network.places(association);
        count_votes(places, network.frame_at(places.front()));
      }
    }
  }

  void count_votes(std::span<const Place> places, FrameId frame) {
    if (votes_.size() < places_) votes_.resize(places_);
    std::uint64_t most = 0;
    Place leader = 0;
    for (const Place place : places) {
      const std::uint64_t votes = votes_[place] = std::max(votes_[place], zero_) + 1;
      if (votes > most) {
        most = votes;
        leader = place;
      }
    }
    if (most > best_) vote_.drop_nominees();
    if (most >= best_) vote_.nominate(leader, frame);
    best_ = std::max(best_, most);
  }

  PlaceVote vote_;
  std::uint64_t lanes_;
  std::uint64_t capacity_;  ///< 0: no limit.
  std::uint64_t places_ = 0;
  std::uint64_t refused_ = 0;
  std::uint64_t wiped_ = 0;
  /// A place's votes are its entry minus `zero_`. Each step raises `zero_`, so the host need not wipe them.
  std::vector<std::uint64_t> votes_;
  std::uint64_t zero_ = 0;
  std::uint64_t best_ = 0;
  std::uint64_t places_offered_ = 0;

  std::vector<Offers> networks_;  ///< Empty unless it records.
  std::optional<VoteTree> tree_;
  std::uint64_t step_votes_ = 0;
  std::uint64_t free_votes_ = free_step_votes;
  std::uint64_t excess_ = 0;  ///< Votes counted beyond the free ones, since `review` last acted.
  bool lists_overlap_ = false;
};

}  // namespace

std::unique_ptr<Comparator> make_place_comparator(const Setup& setup) {
  return std::make_unique<PlaceComparator>(setup);
}

Kind place_comparator_kind() {
  return FrameChoice::describe(
      {.name = "place_comparator",
       .description =
           "Gives a place one vote for each network that offers it, and outputs the winner's frame.",
       .parameters = place_parameters(),
       .statistics = {{"places", "places", "Steps learned; each has a counter."},
                      {"places_offered", "places", "Votes cast."}},
       .keeps_binary = always_binary,
       .needs = Extra::places,
       .voting = VotingRule::on_places,
       .verilog = Verilog{.module = "tapline_place_comparator",
                          .lacks = counter_lanes_in_verilog,
                          .reports_full = true,
                          .extra_wires = place_wires()}},
      make_place_comparator);
}

}  // namespace tapline
