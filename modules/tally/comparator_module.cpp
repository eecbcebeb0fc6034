#include <memory>
#include <string>
#include <utility>

#include "modules/kernel/module.hpp"
#include "modules/tally/adding_comparator.hpp"
#include "modules/tally/stream_fitting.hpp"
#include "modules/tally/window_comparator.hpp"

namespace tapline {
namespace tally {
namespace {

/// Unlike the other comparators, it listens to all its networks at once.
template <typename Comparator>
class ComparatorModule final : public Module, public FrameHolder {
 public:
  explicit ComparatorModule(const Wiring& wiring)
      : Module(wiring),
        edges_(wiring.clock),
        comparator_(std::make_unique<Comparator>(wiring.setup)),
        us_(wiring, "us"),
        out_(wiring, "out") {
    for (std::size_t input = 0; input < wiring.channels.at("in").size(); ++input)
      in_.push_back({std::make_unique<Input<Answer>>(wiring, "in", input)});
  }

  Behaviour* behaviour() override { return comparator_.get(); }
  void forget(const Setup& setup) override { comparator_ = std::make_unique<Comparator>(setup); }
  void list_frames(HeldFrames& held) const override { comparator_->list_frames(held); }

 private:
  struct Listener {
    std::unique_ptr<Input<Answer>> port;
    bool has_answered = false;
  };

  void start() override {
    for (Listener& input : in_) {
      input.port->accept();
      input.has_answered = false;
    }
    us_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (phase() != Phase::idle) {
      out_.offer(comparator_->answer());
      enter(Phase::stalled);
    } else if (all_of(us_.received(), has_all_answers())) {
      work(Phase::comparing, comparator_->decide(us_.value()));
    }
  }

  bool has_all_answers() {
    bool has_all = true;
    for (std::size_t number = 0; number < in_.size(); ++number) {
      Listener& input = in_[number];
      if (!input.has_answered && input.port->received()) {
        input.has_answered = true;
        comparator_->take(number, input.port->value().mode, edges_.now());
      }
      has_all = has_all && input.has_answered;
    }
    return has_all;
  }

  const Clock& edges_;
  std::unique_ptr<Comparator> comparator_;
  std::vector<Listener> in_;
  Input<Token> us_;
  Output<Token> out_;
};

ParameterSpec label_capacity_parameter() {
  return free_on_load(whole_parameter("label_capacity", 0, 0, most_classes, "labels",
                                      "The classes that it is built for; 0 for as many as are learned."));
}

Verilog comparator_verilog(std::string module) {
  return {.module = std::move(module),
          .learns = false,
          .extra_wires = vote_wires(),
          .word_pixels = [](const Parameters&) { return std::uint64_t{1}; }};
}

}  // namespace
}  // namespace tally

Kind adding_comparator_kind() {
  return {
      .name = "adding_comparator",
      .description =
          "Adds up the votes of competitive networks over a cue, and names the class with the most.",
      .ports = {{"in", Direction::input, ChannelType::answer, "The networks' votes.", "", true},
                {"us", Direction::input, ChannelType::token, "The label to learn.", "us"},
                {.name = "out",
                 .direction = Direction::output,
                 .description = "The label that fits the cue so far.",
                 .size = "us",
                 .scored = true}},
      .parameters =
          {free_on_load(real_parameter("false_accepts", 1, 0, 1,
                                       "The share of recordings of no known class that may get a label.")),
           tally::label_capacity_parameter(),
           free_on_load(whole_parameter("horizon", 65'536, 2, 1U << 24U, "steps",
                                        "When its totals cover this many frames, it halves them."))},
      .statistics = {{"labels", "labels", "Classes learned."},
                     {"full_score", "votes", "What a class gains in a step if the cue fits it perfectly."}},
      .make =
          [](const Wiring& wiring) {
            return std::make_shared<tally::ComparatorModule<tally::AddingComparator>>(wiring);
          },
      .needs = Extra::votes,
      .verilog = tally::comparator_verilog("tapline_adding_comparator"),
      .score = "votes"};
}

Kind window_comparator_kind() {
  return {
      .name = "window_comparator",
      .description = "Adds up the votes of competitive networks over the last frames of an endless stream.",
      .ports = {{"in", Direction::input, ChannelType::answer, "The networks' votes.", "", true},
                {"us", Direction::input, ChannelType::token, "The label, in each step of an event.", "label"},
                {.name = "out",
                 .direction = Direction::output,
                 .description = "The best label of each step, for a detector.",
                 .size = "",
                 .scored = true}},
      .parameters = {free_on_load(whole_parameter(
                         "window", 0, 0, tally::longest_window, "steps",
                         "The frames that it adds up, rounded to whole parts; 0 to fit that.")),
                     free_on_load(whole_parameter(
                         "parts", 0, 0, tally::most_parts, "parts",
                         "Stretches of the window, each with votes of its own; 0 to fit that.")),
                     tally::label_capacity_parameter(),
                     free_on_load(
                         whole_parameter("copies", 8, 1, 64, "copies",
                                         "How often each cut example is spliced into the background."))},
      .statistics = {{"labels", "labels", "Classes learned."},
                     {"window", "steps", "The window in use."},
                     {"parts", "parts", "The parts in use."}},
      .make =
          [](const Wiring& wiring) {
            return std::make_shared<tally::ComparatorModule<tally::WindowComparator>>(wiring);
          },
      .needs = Extra::votes,
      .verilog = tally::comparator_verilog("tapline_window_comparator"),
      .score = "votes"};
}

}  // namespace tapline
