#include <gtest/gtest.h>

#include <map>
#include <set>

#include "modules/comparators/places/candidate_set.hpp"
#include "modules/comparators/places/vote_tree.hpp"
#include "tests/exact/model.hpp"
#include "tests/networks/rig.hpp"

namespace tapline {

std::unique_ptr<Comparator> make_place_comparator(const Setup& setup);

namespace testing::exact {
namespace {

/// What a network with one delay has learned: the places of each pair of a CS and a US.
using Lists = std::map<std::pair<char, char>, std::vector<Place>>;

/// Words as numbered places.
struct Learned {
  void add(const Word& word) {
    const auto first = static_cast<Place>(targets.size());
    map.observe(word.cyclic() ? Mode::prime : Mode::clear, false);
    for (int position = 0; position < word.places(); ++position) {
      map.observe(Mode::learn, false);
      successors.push_back(first + position + 1);
      targets += word.target(position);
      for (auto& [delay, lists] : networks) {
        if (const auto context = word.context(position, delay))
          lists[{context->front(), targets.back()}].push_back(first + position);
      }
    }
    successors.back() = word.cyclic() ? first : no_place;
    words.push_back(word);
  }

  std::map<int, Lists> networks;  ///< By delay.
  Words words{};
  PlaceMap map{};
  std::string targets{};
  std::vector<Place> successors{};
};

/// The associations of a frame. Now and then a second neuron ties with its own.
std::vector<const Lists::value_type*> recalled(Random& random, const Lists& lists, char frame) {
  const char tie = random.below(40) == 0 ? 'B' : frame;
  std::vector<const Lists::value_type*> found;
  for (const auto& association : lists) {
    if (association.first.first == frame || association.first.first == tie) found.push_back(&association);
  }
  return found;
}

/// The candidates of docs/exact-recall.md as a plain set, beside the real ones.
class TrackedTwice {
 public:
  explicit TrackedTwice(const Learned& learned)
      : learned_(learned), real_(learned.map, [&](Place place) { return learned.targets[place]; }) {}

  void clear() {
    real_.clear();
    model_.clear();
  }

  void step(const std::vector<const Lists::value_type*>& associations) {
    std::set<Place> offered;
    for (const auto* association : associations) {
      ASSERT_TRUE(offers_.add(association->second, no_frame, learned_.map.size()));
      offered.insert(association->second.begin(), association->second.end());
    }
    std::set<Place> moved;
    for (const Place place : model_) moved.insert(learned_.successors[place]);
    moved.erase(no_place);
    std::set<Place> fitting;
    std::ranges::set_intersection(moved, offered, std::inserter(fitting, fitting.end()));
    ASSERT_EQ(real_.move_on_to(offers_), !fitting.empty());
    if (offered.empty()) {
      real_.move_on();
      model_ = moved;
    } else if (fitting.empty()) {
      real_.widen(offers_);
      model_.merge(moved);
      model_.merge(offered);
    } else {
      model_ = fitting;
    }
    real_.review(offers_);
    offers_.end_step();
    compare();
  }

  int steps_in_ranges = 0;

 private:
  void compare() {
    ASSERT_EQ(real_.empty(), model_.empty());
    if (model_.empty()) return;
    const auto answer_at = [&](Place place) {
      return std::pair{offers_.association_of(place), learned_.targets[place]};
    };
    std::set<Place> visited;
    std::set<std::pair<std::uint32_t, char>> missing;
    Place lowest = no_place;
    for (const Place place : model_) {
      missing.insert(answer_at(place));
      lowest = std::min({lowest, place, learned_.successors[place]});
    }
    real_.for_each_answer([&](Place place) {
      visited.insert(place);
      missing.erase(answer_at(place));
      return true;
    });
    ASSERT_TRUE(missing.empty());
    ASSERT_TRUE(std::ranges::includes(model_, visited));
    ASSERT_EQ(*visited.begin(), *model_.begin());
    ASSERT_EQ(real_.extent(), std::pair(lowest, *model_.rbegin()));
    steps_in_ranges += visited.size() < model_.size() ? 1 : 0;
  }

  const Learned& learned_;
  Offers offers_;
  CandidateSet real_;
  std::set<Place> model_;
};

TEST(CandidateSet, EqualsAPlainSetWhenHeldAsRanges) {
  int steps_in_ranges = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random{seed, 8};
    Learned learned{{{1, {}}}};
    TrackedTwice tracked(learned);
    for (int trial = 0; trial < 12; ++trial) {
      tracked.clear();
      if (trial % 6 == 0) learned.add(repetitive_word(random, 300));
      for (const char frame : long_cue(random, learned.words, 80))
        ASSERT_NO_FATAL_FAILURE(tracked.step(recalled(random, learned.networks[1], frame))) << seed;
    }
    steps_in_ranges += tracked.steps_in_ranges;
  }
  EXPECT_GT(steps_in_ranges, 1'500);
}

/// Counts every vote for every place.
class PlainVote {
 public:
  void add(std::span<const Place> places, FrameId frame) {
    for (const Place place : places) votes_[place] = {votes_[place].first + 1, frame};
  }

  void expect_verdict(const Verdict& verdict) const {
    std::uint32_t most = 0;
    for (const auto& [place, vote] : votes_) most = std::max(most, vote.first);
    std::set<FrameId> frames;
    std::optional<Place> first;
    for (const auto& [place, vote] : votes_) {
      if (vote.first < most) continue;
      frames.insert(vote.second);
      first = first.value_or(place);
    }
    ASSERT_EQ(verdict.votes, most);
    ASSERT_EQ(verdict.winner, frames.size() == 1 ? first : std::nullopt);
    if (verdict.content == Content::frame) {
      ASSERT_EQ(std::set{verdict.frame}, frames);
    }
  }

 private:
  std::map<Place, std::pair<std::uint32_t, FrameId>> votes_;
};

/// Gives each network its offers after a cue. If the networks `differ`, each has its own frame for a place.
PlainVote offer(Random& random, const Learned& learned, const std::string& cue, std::vector<Offers>& networks,
                bool differ) {
  PlainVote plain;
  auto network = networks.begin();
  for (const auto& [delay, lists] : learned.networks) {
    for (const auto* association : recalled(random, lists, cue[cue.size() - delay])) {
      const auto frame = static_cast<FrameId>(association->first.second + (differ ? delay : 0));
      EXPECT_TRUE(network->add(association->second, frame, learned.map.size()));
      plain.add(association->second, frame);
    }
    ++network;
  }
  return plain;
}

TEST(VoteTree, FindsThePlacesWithTheMostVotes) {
  Rig rig({4, 4});
  PlaceVote vote(rig.setup("place_comparator"));
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random{seed, 9};
    Learned learned;
    while (learned.networks.size() < 1 + seed % 7) learned.networks[1 + static_cast<int>(random.below(9))];
    std::vector<Offers> networks(learned.networks.size());
    std::optional<VoteTree> tree;
    for (int trial = 0; trial < 6; ++trial) {
      if (trial % 3 == 0) learned.add(repetitive_word(random, 200));
      if (trial % 3 != 0 || !tree) tree.emplace(networks, learned.map.size());
      const std::string cue = std::string(9, gap) + long_cue(random, learned.words, 40);
      for (std::size_t now = 9; now < cue.size(); ++now) {
        const PlainVote plain = offer(random, learned, cue.substr(0, now), networks, seed % 2 == 1);
        const std::uint32_t votes = tree->search(1'000'000, vote).value();
        ASSERT_NO_FATAL_FAILURE(plain.expect_verdict(vote.decide(votes, votes))) << seed;
        vote.end_step();
        for (Offers& offers : networks) offers.end_step();
      }
    }
  }
}

TEST(PlaceComparator, CountsAPlaceThatANetworkKeepsInTwoAssociations) {
  Rig rig({4, 4});
  const auto comparator = make_place_comparator(rig.setup("place_comparator", {}, {Steps{1}, Steps{2}}));
  std::array<std::vector<Place>, 3> multiples;
  for (Place place = 0; place < 3000; ++place) {
    comparator->decide(Mode::learn);
    for (Place list = 0; list < multiples.size(); ++list) {
      if ((place + 1) % (list + 2) == 0) multiples[list].push_back(place);
    }
  }
  // By the time that the second network's lists overlap, the comparator is searching a tree.
  for (std::size_t step = 0; step < 500; ++step) {
    PlainVote plain;
    for (std::size_t input = 0; input < 2; ++input) {
      const std::vector<Place>& places = multiples[input == 0 ? 1 : 2 * (step / 490)];
      comparator->take(input,
                       {.mode = Mode::recall, .content = Content::frame, .frame = {}, .places = places});
      if (step % 490 < 3) plain.add(places, {});
    }
    const Verdict verdict = comparator->decide(Mode::recall);
    if (step % 490 < 3) plain.expect_verdict(verdict);
    EXPECT_EQ(verdict.winner, step < 490 ? 5 : 11);
  }
}

}  // namespace
}  // namespace testing::exact
}  // namespace tapline
