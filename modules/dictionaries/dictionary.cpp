#include "modules/dictionaries/dictionary.hpp"

#include <fmt/format.h>

#include "modules/frames/twin.hpp"

namespace tapline {

Dictionary::Dictionary(const Setup& setup)
    : precision_(*setup.ports.at("cs").frames, setup.pixel_bits == Bits{1} ? Bits{8} : weight_bits_of(setup)),
      metric_(metric_of(setup.parameters)),
      vigilance_(threshold_of(setup.parameters, "vigilance")),
      recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
      capacity_(setup.parameters.whole("capacity")),
      pixel_bits_(setup.pixel_bits),
      port_(FramePort{setup.ports.at("cs"), setup.parameters.whole("lanes"), weight_bits_of(setup)}
                .rounded_from(setup.pixel_bits)),
      engines_(setup.parameters),
      frames_(precision_.frames(), metric_),
      codes_(*setup.ports.at("cs_code").codes) {
  codes_.reserve(capacity_);
}

std::vector<ParameterSpec> Dictionary::parameters() {
  ParameterSpec similarity = searched_metric(free_on_load(metric_parameter()));
  similarity.fallback = std::string{"manhattan"};
  ParameterSpec pipeline = searched_pipeline_parameter();
  pipeline.fallback = std::uint64_t{4};
  return {similarity,
          free_on_load(threshold_parameter("vigilance", 1,
                                           "The similarity at which a frame to learn takes a stored frame's "
                                           "code. At 1, only an identical one does.")),
          recall_threshold_parameter("The least similarity at which a cue takes a stored frame's code."),
          lanes_parameter(),
          engines_parameter(),
          pipeline,
          weight_bits_parameter(),
          capacity_parameter("capacity", "frames", "The most frames")};
}

Cycles Dictionary::encode(Token& cs, Token& us) {
  const bool learns = us.mode == Mode::learn || us.mode == Mode::prime;
  const FrameId shown = cs.frame;
  Cycles cycles{1};
  cs = {us.mode, cs.content, cs.is_frame() ? look_up(shown, learns, cycles) : no_frame};
  winner_.reset();
  if (codes_.contains(cs.frame)) winner_ = static_cast<std::uint32_t>(codes_.code_of(cs.frame));
  if (us.is_frame()) {
    cycles += Cycles{1};
    us.frame = us.frame == shown ? cs.frame : look_up(us.frame, learns, cycles);
  }
  // A frame that did not fit has no code, so the core must not learn it.
  if (cs.is_frame() && cs.frame == no_frame) cs.content = Content::blank;
  if (us.is_frame() && us.frame == no_frame) us.content = Content::unknown;
  return cycles;
}

FrameId Dictionary::look_up(FrameId frame, bool learns, Cycles& cycles) {
  frame = precision_.round(frame);
  cycles += engines_.search(frames_.size(), port_.pass()) + Cycles{1};
  if (const auto slot = frames_.best(frame, learns ? vigilance_ : recall_threshold_).first())
    return frames_[*slot];
  if (!learns) {
    ++unknowns_;
    // Its code must stay the foreign one, even if the frame is learned while a delay line still holds it.
    return twin_of(frame, precision_.frames());
  }
  if (frames_.size() == capacity_ && capacity_ > 0) {
    ++refused_;
    return no_frame;
  }
  add(frame);
  ++written_;
  cycles += port_.pass() + Cycles{1};
  return frame;
}

void Dictionary::add(FrameId frame) {
  frames_.add(frame);
  codes_.add(frame);
}

Cycles Dictionary::decode(Token& out, Token& answer) {
  for (Token* token : {&out, &answer}) {
    if (!token->is_frame() || codes_.contains(token->frame)) continue;
    token->content = Content::unknown;
    token->frame = no_frame;
  }
  const std::uint64_t passes =
      (answer.is_frame() ? 1 : 0) + (out.is_frame() && out.frame != answer.frame ? 1 : 0);
  fetched_ += passes;
  return Cycles{1} + passes * (port_.pass() + engines_.fetch_latency());
}

Hardware Dictionary::hardware(const Capacity& /*upstream*/) const {
  const bool only_equality = vigilance_ == Score::identical && recall_threshold_ == Score::identical;
  Hardware parts = engines_.hardware(port_, only_equality ? std::nullopt : std::optional{metric_},
                                     codes_.capacity(), fetched_, written_);
  parts.capacity.frames = codes_.capacity();
  parts += engines_.fetching(port_, codes_.capacity());
  parts += engines_.threshold(port_, metric_, recall_threshold_);
  if (vigilance_ != recall_threshold_) parts += engines_.threshold(port_, metric_, vigilance_);
  return parts += {.registers = {{"codes", 4 * codes_.bits()}},
                   .lanes = {{"cs or us", Operation::select, port_.word_pixels(), pixel_bits_}},
                   .parameters = {{"PIXELS", port_.pixels()},
                                  {"PIXEL_BITS", pixel_bits_.count},
                                  {"WEIGHT_BITS", port_.pixel_bits().count},
                                  {"FRAMES", codes_.capacity()},
                                  {"CODE_BITS", codes_.bits().count},
                                  {"SIMILARITY", static_cast<std::uint64_t>(metric_)},
                                  {"LEARN_THRESHOLD", static_cast<std::uint64_t>(vigilance_)},
                                  {"RECALL_THRESHOLD", static_cast<std::uint64_t>(recall_threshold_)}}};
}

Statistics Dictionary::statistics() const {
  return {{"frames", frames_.size()},
          {"searches", engines_.searches()},
          {"unknowns", unknowns_},
          {"refused", refused_}};
}

std::vector<std::string> Dictionary::warnings() const {
  if (refused_ == 0) return {};
  return {fmt::format("full, so it refused {} frames", refused_)};
}

State Dictionary::save() const {
  FrameList list{port_.pixels(), {}};
  for (Slot slot = 0; slot < frames_.size(); ++slot) list.frames.push_back(frames_[slot]);
  return {{{"frames", std::move(list)}}};
}

void Dictionary::load(const State& state) {
  const auto& list = state.get<FrameList>("frames");
  State::require(list.pixels == port_.pixels());
  require_room(list.frames.size(), capacity_, "capacity");
  for (const FrameId frame : list.frames) {
    State::require(frame != no_frame && !codes_.contains(frame));
    add(frame);
  }
}

Preload Dictionary::preload(const State& state, const Capacity& /*upstream*/) const {
  const Sequence& frames = state.get<FrameList>("frames").frames;
  Preload preload{.parameters = {{"LOADED", frames.size()}}};
  engines_.preload(preload, port_, frames);
  return preload;
}

}  // namespace tapline
