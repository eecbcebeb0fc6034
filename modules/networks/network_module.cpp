#include <limits>

#include "modules/kernel/module.hpp"
#include "modules/networks/network.hpp"

namespace tapline {
namespace {

class NetworkModule final : public Module, public FrameHolder {
 public:
  NetworkModule(const Wiring& wiring, NetworkFactory make)
      : Module(wiring),
        make_(std::move(make)),
        network_(make_(wiring.setup)),
        cs_(wiring, "cs"),
        us_(wiring, "us"),
        out_(wiring, "out") {}

  Behaviour* behaviour() override { return network_.get(); }

  void list_frames(HeldFrames& held) const override {
    network_->list_frames(held);
    for (const Association& association : response_.associations) held.add(association.frame);
    held.add(answer_.frame);
  }

  State save() override {
    State state = network_->save();
    state.arrays["next_place"] = Wholes{next_place_};
    return state;
  }

  void load(const State& state) override {
    next_place_ = static_cast<Place>(state.whole("next_place", std::numeric_limits<Place>::max() / 2));
    network_->load(state);
  }

  void forget(const Setup& setup) override {
    network_ = make_(setup);
    next_place_ = 0;
  }

 private:
  static constexpr Cycles decode{1};

  void start() override {
    cs_.accept();
    us_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::idle) {
      if (all_of(cs_.received(), us_.received())) begin_step(cs_.value(), us_.value());
    } else if (phase() != Phase::stalled) {
      set_winner(response_.winner);
      out_.offer(answer_);
      enter(Phase::stalled);
    } else if (out_.taken()) {
      if (answer_.last || out_.fixated()) {
        start();
      } else {
        work(Phase::fetching, fetch_next());
      }
    }
  }

  void begin_step(const Token& cs, const Token& us) {
    response_.associations.clear();
    response_.match = 0;
    response_.winner.reset();
    answer_ = {.mode = us.mode, .content = us.content, .frame = us.frame};
    if (us.mode == Mode::recall) {
      work(Phase::searching, decode + recall(cs));
    } else if (us.mode == Mode::learn) {
      work(Phase::learning, decode + learn(cs, us));
    } else if (us.mode == Mode::settle) {
      work(Phase::learning, decode + network_->settle());
    } else {
      work(Phase::moving, decode);
    }
  }

  Cycles learn(const Token& cs, const Token& us) {
    const Place place = next_place_++;
    if (!cs.is_frame() || (!us.is_frame() && us.content != Content::end)) return {};
    const Lesson lesson = network_->learn(cs.frame, us.frame, place);
    response_.winner = lesson.winner;
    return lesson.cycles;
  }

  Cycles recall(const Token& cs) {
    answer_ = {.mode = Mode::recall, .content = cs.is_frame() ? Content::unknown : Content::blank};
    if (!cs.is_frame()) return {};
    const Cycles search = network_->recall(cs.frame, response_);
    fetched_ = 0;
    return response_.associations.empty() ? search : search + fetch_next();
  }

  Cycles fetch_next() {
    const Association& association = response_.associations[fetched_++];
    network_->count_fetch(association);
    answer_ = {.mode = Mode::recall,
               .content = association.frame == no_frame ? Content::end : Content::frame,
               .last = fetched_ == response_.associations.size(),
               .frame = association.frame,
               .match = response_.match,
               .places = association.places,
               .field = association.field};
    return association.fetch;
  }

  NetworkFactory make_;
  std::unique_ptr<Network> network_;
  Input<Token> cs_;
  Input<Token> us_;
  Output<Answer> out_;
  Response response_;
  std::size_t fetched_ = 0;
  Answer answer_;  ///< To be offered when the work is done.
  Place next_place_ = 0;
};

}  // namespace

Kind network_kind(Kind kind, NetworkFactory make) {
  kind.ports = {
      {"cs", Direction::input, ChannelType::token, "The conditioned stimulus: the frame to search for.",
       "cs"},
      {"us", Direction::input, ChannelType::token, "The step's mode, and the frame to learn.", "us"},
      {"out", Direction::output, ChannelType::answer, "What the CS recalls.", "us"}};
  kind.make = [make = std::move(make)](const Wiring& wiring) {
    return std::make_shared<NetworkModule>(wiring, make);
  };
  return kind;
}

}  // namespace tapline
