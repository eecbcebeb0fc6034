#include "modules/comparators/aligner/aligning_comparator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "modules/core/error.hpp"

namespace tapline {
namespace {

/// In recall the track only moves its candidates on, and answers while they agree.
Parameters track_parameters(const Setup& setup) {
  return {{{"confidence", Fraction{1, 1}},
           {"counter_lanes", std::uint64_t{setup.ports.at("in").delays.size()}},
           {"window", std::uint64_t{1}},
           {"recovers", false},
           {"place_capacity", setup.parameters.at("place_capacity")}}};
}

FramePort port_of(const Setup& setup, const std::string& port, Bits bits) {
  return FramePort{setup.ports.at(port), setup.parameters.whole("lanes"), bits}.rounded_from(
      setup.pixel_bits);
}

}  // namespace

AligningComparator::AligningComparator(const Setup& setup, SettingSpecs specs)
    : specs_(specs),
      given_(setup.parameters),
      pixel_bits_(setup.pixel_bits),
      cost_bits_(setup.parameters.whole("cost_bits")),
      frames_(setup, "cs", weight_bits_of(setup), setup.parameters.real("vigilance"), "capacity"),
      labels_(setup, "us", setup.pixel_bits, 1, "label_capacity"),
      frame_port_(port_of(setup, "cs", weight_bits_of(setup))),
      label_bank_(labels_, port_of(setup, "us", setup.pixel_bits)),
      track_(track_parameters(setup)),
      places_{.store = *setup.ports.at("cs").frames,
              .frames = frames_.frames(),
              .labels = labels_.frames(),
              .map = track_.map(),
              .bits = weight_bits_of(setup),
              .ceiling = (PathCost{1} << cost_bits_.count) - 1,
              .label_store = setup.ports.at("us").frames},
      settings_(given_.over({})),
      view_{places_, frames_, track_, settings_} {}

void AligningComparator::connect(const Drivers& drivers) {
  networks_.clear();
  for (Behaviour* driver : drivers.at("in")) {
    auto* network = dynamic_cast<DistanceNetwork*>(driver);
    if (network == nullptr) throw InputError("only distance_network modules can drive `in`");
    network->join(view_, networks_.size());
    networks_.push_back(network);
    if (!network->keeps_step_with(*networks_.front()))
      throw InputError(
          "its networks work in step, so they need the same `lanes`, and one delay line for all");
  }
}

void AligningComparator::learn_place(Mode mode, Slot frame, AlignerAnswer reply) {
  const Slot key = std::exchange(view_.slot, frame);
  if (track_.observe(mode)) add_place(key, reply);
}

void AligningComparator::add_place(Slot key, AlignerAnswer reply) {
  if (places_.size() % track_.lanes() != 0 && reply != places_.replies.back()) ++reply_changes_;
  places_.keys.push_back(key);
  places_.replies.push_back(reply);
}

Statistics AligningComparator::statistics() const {
  Statistics statistics{
      {"places", places_.size()}, {"frames", places_.frames.size()}, {"labels", places_.labels.size()}};
  for (const SettingSpec& setting : specs_) statistics.emplace(setting.name, settings_.*setting.member);
  return statistics;
}

std::vector<std::string> AligningComparator::warnings() const {
  std::vector<std::string> warnings = track_.warnings();
  if (frames_.refused() > 0)
    warnings.push_back(fmt::format("full, so it refused {} frames", frames_.refused()));
  if (labels_.refused() > 0)
    warnings.push_back(fmt::format("full, so it refused {} labels", labels_.refused()));
  return warnings;
}

void AligningComparator::list_frames(HeldFrames& held) const {
  places_.frames.list_frames(held);
  places_.labels.list_frames(held);
  held.add(view_.shown.frame);
}

State AligningComparator::save() const {
  Wholes replies(places_.size());
  std::ranges::transform(places_.replies, replies.begin(), &AlignerAnswer::number);
  State state{{{"frames", frames_.save()},
               {"labels", labels_.save()},
               {"keys", Wholes(places_.keys.begin(), places_.keys.end())},
               {"replies", std::move(replies)}}};
  for (const SettingSpec& setting : specs_)
    state.arrays.emplace(setting.name, Wholes{settings_.*setting.member});
  track_.save(state);
  return state;
}

void AligningComparator::load(const State& state) {
  frames_.load(state.get<FrameList>("frames"));
  labels_.load(state.get<FrameList>("labels"));
  const auto& keys = state.get<Wholes>("keys");
  const auto& replies = state.get<Wholes>("replies");
  State::require(keys.size() == replies.size());
  track_.load(state, keys.size());
  const std::array<std::size_t, 4> slots{
      1, 1, places_.label_store == &places_.store ? places_.frames.size() : 0, places_.labels.size()};
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const AlignerAnswer reply = AlignerAnswer::of(replies[place]);
    State::require((keys[place] == no_slot || keys[place] < places_.frames.size()) &&
                   reply.number() == replies[place] &&
                   reply.slot < slots[static_cast<std::size_t>(reply.source)]);
    add_place(static_cast<Slot>(keys[place]), reply);
  }
  label_bank_.load_all();
  for (DistanceNetwork* network : networks_) network->load_share();
  for (const SettingSpec& setting : specs_) {
    const std::string name{setting.name};
    // Memories of version 2 have no `forecast`.
    const bool is_missing = setting.member == &AlignerSettings::forecast && !state.arrays.contains(name);
    settings_.*setting.member = is_missing ? 0 : state.whole(name, setting.maximum);
  }
  State::require(std::has_single_bit(settings_.neighbours) && settings_.level + settings_.slope > 0);
}

Hardware AligningComparator::shared_hardware() const {
  const std::uint64_t lanes = track_.lanes();
  const std::uint64_t rows = track_.built_rows();
  const auto ceiling = static_cast<std::uint64_t>(places_.ceiling);
  const Bits renewed = places_renewed_ * cost_bits_;
  Hardware parts{
      .rams = {{"costs", rows, lanes * cost_bits_, renewed, renewed}},
      .registers = {{"advanced and unwarped", 2 * lanes * cost_bits_},
                    {"ways in", lanes * cost_bits_},
                    {"renewed costs", lanes * cost_bits_},
                    {"earlier costs", 2 * cost_bits_},
                    {"sweep", 2 * address_bits(rows) + Bits{3 * lanes}}},
      .lanes = {{"warp", Operation::add, settings_.warp > 0 ? lanes : 0, cost_bits_, places_renewed_},
                {"distance", Operation::add, lanes, cost_bits_, places_renewed_},
                {"ways in", Operation::compare, 2 * lanes, cost_bits_, 2 * places_renewed_},
                {"ways in", Operation::select, 3 * lanes, cost_bits_}},
      .capacity = {.frames = std::max<std::uint64_t>(frames_.capacity(), places_.frames.size()),
                   .places = track_.built_places(),
                   .labels = label_bank_.built()},
      .parameters = {{"NETWORKS", lanes},
                     {"PIXELS", frame_port_.pixels()},
                     {"LANES", frame_port_.word_pixels()},
                     {"US_PIXELS", label_bank_.port().pixels()},
                     {"US_LANES", label_bank_.port().word_pixels()},
                     {"PIXEL_BITS", pixel_bits_.count},
                     {"COST_BITS", cost_bits_.count},
                     {"LABELS", label_bank_.built()},
                     {"PLACES", track_.built_places()},
                     {"WARP", std::min(settings_.warp, ceiling)},
                     {"EDGE", std::min(settings_.edge, ceiling)}},
      .paths = {{"way in", 5, static_cast<double>(cost_bits_.count)}}};
  if (answered_by_other_settings_) {
    parts.lacks =
        "settings that change: it answered, learned more and was fitted again; put all the learning first, "
        "or give each setting with --set";
  }
  return parts += label_bank_.hardware("label_");
}

Hardware AligningComparator::edge_hardware(std::uint64_t uses) const {
  if (settings_.edge == 0) return {};
  const std::uint64_t lanes = track_.lanes();
  return {.registers = {{"carried edges", cost_bits_}},
          .lanes = {{"edges", Operation::add, lanes, cost_bits_, uses},
                    {"edges", Operation::select, lanes, cost_bits_}},
          .paths = {{"edges", 2 + std::log2(static_cast<double>(lanes))}}};
}

void AligningComparator::preload_labels(Preload& preload) const {
  const Sequence labels = label_bank_.loaded();
  preload.parameters.emplace_back("LOADED_LABELS", labels.size());
  for (const FrameId label : labels) label_bank_.port().write_frame(preload.image("label_frames"), label);
}

Kind aligning_kind(Kind kind, SettingSpecs settings, WholeTrackerFactory make) {
  constexpr ChannelType token = ChannelType::token;
  constexpr Direction input = Direction::input;
  kind.ports.insert(
      kind.ports.begin(),
      {{"cs", input, token, "The outside frame.", "cs", false, "shows"},
       {"us", input, token, "The step's mode, and the frame or label to learn.", "us", false, "shows"},
       {"shown", Direction::output, token, "The frame for its networks' delay line.", "cs", false, "shows"},
       {"in", input, ChannelType::answer,
        "The networks' distances. If it is left open, one delay line and one network are added.", "", true,
        "answers"}});
  kind.parameters.insert(
      kind.parameters.begin(),
      {searched(free_on_load(threshold_parameter(
                    "vigilance", 1,
                    "The `manhattan` similarity at which a stored frame stands in for a new one.")),
                Searched::accuracy, {"0.6", "0.7", "0.8", "0.85", "0.9", "0.95", "1"}),
       weight_bits_parameter(),
       searched(free_on_load(
                    whole_parameter("cost_bits", most_cost_bits, 8, most_cost_bits, "bits",
                                    "The width of a cost. A place whose cost does not fit cannot answer.")),
                Searched::accuracy, {"8", "10", "12", "14", "16", "20", "24", "28"}),
       lanes_parameter(), capacity_parameter("capacity", "frames", "The most distinct frames"),
       capacity_parameter("label_capacity", "labels", "The most labels, or other USs that are not their CS"),
       capacity_parameter("place_capacity", "places", "The most steps learned")});
  kind.statistics.insert(kind.statistics.begin(), {{"places", "places", "Steps learned."},
                                                   {"frames", "frames", "Distinct frames held."},
                                                   {"labels", "labels", "Distinct labels held."}});
  for (const SettingSpec& setting : settings)
    kind.statistics.push_back(
        {std::string{setting.name}, std::string{setting.unit}, "The setting, as given or fitted."});
  kind.conflict = GivenSettings::conflict;
  kind.needs = Extra::distances;
  kind.verilog = verilog_with_distances("tapline_" + kind.name);
  kind.default_loop = DefaultLoop{"shown", {{"line", "word_delay"}, {"net", "distance_network"}}, "in"};
  return whole_tracker_kind(std::move(kind), std::move(make));
}

}  // namespace tapline
