#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "modules/networks/dystal/receptive_fields.hpp"
#include "modules/parts/levels.hpp"
#include "modules/parts/running_mean.hpp"

namespace tapline {

/// The patches of all the neurons of a Dystal network, and its rules (Wang and Alkon, 1995, section 2).
///
/// A *patch* belongs to one neuron. It is a mean of the views that the neuron has seen, and of the values
/// that it should give for them (the UCS). In the paper, P_m0 is the patch that matches a view best, and P_m
/// is the best of those whose UCS matches too. A *tier* is a group of patches that tie in a search.
///
/// Neurons whose patches are the mean of the same presentations share one copy, so the host searches once for
/// each window. A shared patch splits when only some of its owners update it.
class Patches {
 public:
  explicit Patches(const Setup& setup);

  /// Counted over all neurons.
  struct Changes {
    std::uint64_t created = 0;
    std::uint64_t updated = 0;
  };

  /// The output of each neuron's best patches. If none reaches the recall threshold, the neuron's UCS and
  /// similarity are 0.
  struct Excitation {
    FrameId frame = no_frame;  ///< The neurons' UCS values, rounded.
    Levels outputs;
    float match = 0;                      ///< The neurons' mean similarity.
    std::optional<std::uint32_t> winner;  ///< The lesson that made the first window's best patch.
  };

  Changes learn(FrameId cs, FrameId us);
  /// Returns false for don't know: the mean similarity is below the recall threshold.
  bool recall(FrameId cs, Excitation& excitation);

  /// Whether an update can change a patch.
  bool averages() const { return high_ != Score::identical || us_tolerance_ >= 1; }
  std::size_t window_pixels() const { return windows_.views().pixels(); }
  /// The number of patches in hardware, where neurons do not share them.
  std::uint64_t count() const { return count_; }
  std::uint64_t shared_count() const;
  std::uint64_t lessons() const { return lessons_; }
  std::uint64_t largest_mean() const;

  void list_frames(HeldFrames& held) const;
  void save(State& state) const;
  void load(State state);

 private:
  struct Patch {
    RunningMean cs;
    FrameId first_us;
    std::uint64_t lesson;          ///< The learning step that made it, which is unique within a neuron.
    std::vector<Neuron> owners{};  ///< In rising order. Empty: every neuron of the window.
    /// For each owner, the sum of (UCS - first UCS) over all merges. Empty while all are 0.
    std::vector<double> drift{};
  };

  struct Window {
    FrameIndex index;
    std::vector<Patch> patches{};  ///< In the order of `index`.
  };

  /// What a neuron has found so far in a search.
  struct NeuronSearch {
    std::uint32_t best_tier = 0;  ///< Of P_m0; 0 while there is none.
    std::uint32_t tier = 0;       ///< Of P_m.
    Score score = Score::none;    ///< Of P_m; `none` while there is no P_m.
    Slot patch = 0;
    std::uint32_t ties = 0;
    double similarity = 0;  ///< In recall, of the oldest of the patches that tie.
  };

  /// Takes a tier's rank (from 1), its score, and its patches, oldest first. Returns true to stop, once every
  /// neuron has found a patch.
  using TierVisitor = std::function<bool(std::uint32_t, Score, std::span<const Slot>)>;

  void visit_best_first(std::size_t window, FrameId view, Score least, const TierVisitor& visit);
  /// The score of one patch of a tier. Only under `manhattan` can it differ from the others'.
  Score score_in_tier(std::size_t window, FrameId view, Slot slot, Score of_tier) const;
  /// Calls `visit(neuron, ucs)` for each owner.
  template <typename Visit>
  void for_owners(std::size_t window, const Patch& patch, Visit visit) const;
  std::span<const Neuron> owners_of(std::size_t window, const Patch& patch) const;

  /// Views that are smaller than the CS have a store of their own, in which only the patches hold frames.
  void free_unheld_views();
  void list_views(HeldFrames& held) const;

  bool recall_from_best(FrameId cs, Excitation& excitation);
  void excite(std::size_t window, FrameId view, Excitation& excitation);
  void find_matches(std::size_t window, FrameId view, const TargetLevels& target);
  void learn_in(std::size_t window, FrameId view, FrameId us, Changes& changes);
  void update(std::size_t window, Slot slot, std::span<const Neuron> neurons, FrameId view,
              const TargetLevels& target);
  Slot split(std::size_t window, Slot slot, std::span<const Neuron> leaving);
  Slot add(std::size_t window, Patch patch);

  ReceptiveFields windows_;
  FrameStore* us_frames_;
  Precision precision_;
  Metric metric_;
  Score high_;
  Score low_;
  Score recall_threshold_;
  double us_tolerance_;
  bool scaled_;

  std::deque<Window> by_window_;
  std::uint64_t lessons_ = 0;
  std::uint64_t count_ = 0;
  std::vector<NeuronSearch> searches_;
  std::vector<Slot> tier_;
};

}  // namespace tapline
