#include "sim/experiment/pixel_width.hpp"

#include <algorithm>
#include <functional>

namespace tapline {
namespace {

/// Looks for grey among the frames that are shown to the system, reading each frame once.
class GreyFinder {
 public:
  explicit GreyFinder(const Workload& workload)
      : cs_(workload.patterns->frames()), us_(workload.us_patterns->frames()) {}

  bool operator()(const StoredSequence& sequence) {
    return any_in(cs_, sequence.cs) || any_in(us_, sequence.us) || any_in(us_, {sequence.label});
  }
  bool operator()(const Learn& learn) { return learn.noise.makes_grey() || (*this)(learn.sequence); }
  bool operator()(const Evaluate& evaluate) {
    return evaluate.noise.makes_grey() ||
           std::ranges::any_of(evaluate.given,
                               [this](const TestSequence& test) { return any_in(cs_, test.sequence.cs); });
  }
  bool operator()(const SetThresholds& /*thresholds*/) { return true; }
  bool operator()(const auto& question) {
    return question.cue.noise.makes_grey() || any_in(cs_, question.cue.frames);
  }

  bool any_in(const FrameStore& store, const Sequence& frames) {
    if (store.all_binary()) return false;
    std::vector<bool>& seen = seen_[&store];
    seen.resize(store.size());
    for (const FrameId frame : frames) {
      if (frame == no_frame || seen[index_of(frame)]) continue;
      seen[index_of(frame)] = true;
      if (is_grey(store[frame])) return true;
    }
    return false;
  }

 private:
  const FrameStore& cs_;
  const FrameStore& us_;
  std::map<const FrameStore*, std::vector<bool>> seen_;
};

bool holds_grey(const Past& past, const FrameStores& stores, GreyFinder& finder) {
  for (const auto& [module, state] : past.modules) {
    for (const auto& [name, array] : state.arrays) {
      const auto* list = std::get_if<FrameList>(&array);
      if (list != nullptr && stores.all().contains(list->pixels) &&
          finder.any_in(stores.all().at(list->pixels), list->frames))
        return true;
    }
  }
  return std::ranges::any_of(past.sequences, std::ref(finder));
}

}  // namespace

bool is_grey(Pixels pixels) {
  // With no early exit, the compiler can use vectors.
  std::uint8_t grey = 0;
  for (const std::uint8_t pixel : pixels) grey |= pixel != 0 && pixel != 255 ? 1 : 0;
  return grey != 0;
}

Bits read_pixel_bits(const Node& node) {
  const std::uint64_t bits = node.as_whole(1, 8);
  if (bits != 1 && bits != 8)
    node.fail("a pixel has 1 bit or 8; to store fewer shades, set an MCPN's `weight_bits`");
  return Bits{bits};
}

std::string cause_of_grey(const Experiment& experiment) {
  for (const Instance& module : experiment.netlist.modules) {
    if (!module.kind->keeps_binary || !module.kind->keeps_binary(module.parameters))
      return module.name + " can make grey frames";
  }
  if (experiment.workload->stream) return "streams are grey";
  GreyFinder finder(*experiment.workload);
  for (const Entry& entry : experiment.workload->script) {
    if (std::visit(finder, entry.action)) return "the entry at " + entry.where.text() + " has a grey frame";
  }
  return holds_grey(experiment.past, experiment.workload->stores, finder) ? "the memory holds grey frames"
                                                                          : "";
}

}  // namespace tapline
