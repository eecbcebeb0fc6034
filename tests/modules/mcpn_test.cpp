#include "modules/networks/mcpn/mcpn.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/core/random.hpp"

namespace tapline::testing {
namespace {

using Image = std::vector<std::uint8_t>;

class McpnTest : public ::testing::Test {
 protected:
  static constexpr std::size_t pixels = 16;

  std::unique_ptr<Mcpn> make(const Parameters& changes = {}) {
    const PortSetup port{&frames_, {pixels, 1}, {}};
    return std::make_unique<Mcpn>(tapline::Setup{
        Parameters::of(shipped_kinds().find("mcpn")->parameters, changes), {{"cs", port}, {"us", port}}});
  }

  FrameId id(const Image& image) { return frames_.intern(image); }
  /// Frames that do not resemble each other.
  FrameId dot(std::size_t position, std::uint8_t ink = 255) {
    Image image(pixels);
    image[position] = ink;
    return id(image);
  }

  static Sequence recall(Mcpn& network, FrameId cs) {
    Response response;
    network.recall(cs, response);
    Sequence set;
    for (const Association& association : response.associations) set.push_back(association.frame);
    return set;
  }

 private:
  FrameStore frames_{pixels};
};

TEST_F(McpnTest, AnIdenticalFrameWinsAloneAndOthersTie) {
  const auto network = make();
  network->learn(dot(0, 100), dot(1), 0);
  network->learn(dot(0, 200), dot(2), 1);
  EXPECT_EQ(recall(*network, dot(0, 200)), Sequence{dot(2)});
  EXPECT_EQ(recall(*network, dot(0, 50)), (Sequence{dot(1), dot(2)})) << "Pearson is 1 for both";
  EXPECT_EQ(recall(*network, dot(5)), Sequence{});
}

TEST_F(McpnTest, AConstantFrameMatchesOnlyItsEqual) {
  const auto network = make();
  network->learn(id(Image(pixels, 7)), no_frame, 0);
  EXPECT_EQ(recall(*network, id(Image(pixels, 7))), Sequence{no_frame});
  EXPECT_EQ(recall(*network, id(Image(pixels, 8))), Sequence{});
}

TEST_F(McpnTest, WeightsAreRoundedToTheirPrecision) {
  const auto network = make({{{"weight_bits", std::uint64_t{2}}}});
  Image us(pixels);
  std::ranges::copy(Image{42, 43, 127, 128, 212, 213}, us.begin());
  Image shades(pixels);
  std::ranges::copy(Image{0, 85, 85, 170, 170, 255}, shades.begin());
  network->learn(dot(0, 200), id(us), 0);
  network->learn(dot(0, 150), id(shades), 1);
  EXPECT_EQ(recall(*network, dot(0, 170)), Sequence{id(shades)});
  EXPECT_EQ(network->statistics().at("neurons"), 1U);
}

TEST_F(McpnTest, AFullNetworkRefusesAndSaysSo) {
  const auto network = make({{{"capacity", std::uint64_t{2}}, {"association_capacity", std::uint64_t{3}}}});
  for (const std::size_t cs : {0, 1, 2}) network->learn(dot(cs), dot(10), 0);
  network->learn(dot(0), dot(11), 0);
  network->learn(dot(1), dot(11), 0);
  EXPECT_EQ(recall(*network, dot(0)), (Sequence{dot(10), dot(11)}));
  EXPECT_EQ(recall(*network, dot(1)), Sequence{dot(10)});
  EXPECT_EQ(recall(*network, dot(2)), Sequence{});
  EXPECT_EQ(network->warnings(), std::vector<std::string>{"full, so it refused 2 associations"});
}

TEST_F(McpnTest, AFullNetworkEvictsItsOldestNeuron) {
  const auto network =
      make({{{"association_capacity", std::uint64_t{2}}, {"when_full", std::string{"evict"}}}});
  for (const std::size_t cs : {0, 1, 2}) network->learn(dot(cs), dot(10), 0);
  EXPECT_EQ(recall(*network, dot(0)), Sequence{});
  // The oldest is now the very neuron that needs the room.
  network->learn(dot(1), dot(11), 0);
  EXPECT_EQ(recall(*network, dot(1)), Sequence{dot(11)});
  EXPECT_EQ(recall(*network, dot(2)), Sequence{dot(10)});
  EXPECT_EQ(network->statistics().at("evicted"), 2U);
}

TEST_F(McpnTest, ALargeSetHoldsEachPatternOnce) {
  const auto network = make();
  Sequence expected{no_frame};
  for (int ink = 1; ink < 200; ++ink) expected.push_back(dot(3, static_cast<std::uint8_t>(ink)));
  for (int pass = 0; pass < 2; ++pass) {
    for (const FrameId us : expected) network->learn(dot(0), us, 0);
  }
  EXPECT_EQ(recall(*network, dot(0)), expected);
}

/// Section II of the 1999 paper, with every training pattern kept and every mean worked out afresh.
struct Cluster {
  std::vector<Image> members;
  std::vector<Cluster> associations{};

  Image mean() const {
    Image rounded;
    for (std::size_t pixel = 0; pixel < members[0].size(); ++pixel) {
      double sum = 0;
      for (const Image& member : members) sum += member[pixel];
      rounded.push_back(static_cast<std::uint8_t>(std::lround(sum / static_cast<double>(members.size()))));
    }
    return rounded;
  }

  double correlation(const Image& x) const {
    const Image y = mean();
    const auto n = static_cast<double>(x.size());
    const auto covariance = [n](const Image& a, const Image& b) {
      return n * std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
             std::accumulate(a.begin(), a.end(), 0.0) * std::accumulate(b.begin(), b.end(), 0.0);
    };
    return covariance(x, y) / std::sqrt(covariance(x, x) * covariance(y, y));
  }

  static Cluster& absorb(std::vector<Cluster>& clusters, const Image& image, double vigilance) {
    const auto best = std::ranges::max_element(
        clusters, {}, [&](const Cluster& cluster) { return cluster.correlation(image); });
    if (best == clusters.end() || best->correlation(image) < vigilance)
      return clusters.emplace_back(Cluster{{image}});
    best->members.push_back(image);
    return *best;
  }
};

TEST_F(McpnTest, LearnsAsThePaperSaysEvenAcrossASave) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random{seed};
    // The last seed gives few neurons with long lists, which are searched through an index.
    const bool long_lists = seed == 9;
    const auto noisy = [&](std::uint64_t prototype) {
      Random base{seed, prototype};
      Image image(pixels);
      for (auto& pixel : image) pixel = static_cast<std::uint8_t>(base.below(176) + random.below(80));
      return image;
    };
    const Parameters vigilance{{{"vigilance", 0.85}, {"us_vigilance", 0.8}}};
    auto network = make(vigilance);
    std::vector<Cluster> neurons;
    for (Place place = 0; place < (long_lists ? 200 : 120); ++place) {
      const Image cs = noisy(random.below(long_lists ? 1 : 6));
      const Image us = noisy(random.below(long_lists ? 60 : 3));
      network->learn(id(cs), id(us), place);
      Cluster::absorb(Cluster::absorb(neurons, cs, 0.85).associations, us, 0.8);
      if (place != 60) continue;
      const State saved = network->save();
      network = make(vigilance);
      network->load(saved);
    }
    ASSERT_EQ(network->statistics().at("neurons"), neurons.size());
    ASSERT_LT(neurons.size(), 60U) << "frames must merge";
    for (const Cluster& neuron : neurons) {
      Sequence expected;
      for (const Cluster& association : neuron.associations) expected.push_back(id(association.mean()));
      EXPECT_EQ(recall(*network, id(neuron.mean())), expected);
    }
  }
}

TEST_F(McpnTest, RefusesAStateWhoseArraysDisagree) {
  const auto network = make();
  network->learn(dot(0), dot(1), 0);
  for (const char* array : {"set_sizes", "place_counts", "order", "cs_summed"}) {
    State state = network->save();
    state.arrays[array] = Wholes{9};
    EXPECT_THROW(make()->load(state), InputError) << array;
  }
}

}  // namespace
}  // namespace tapline::testing
