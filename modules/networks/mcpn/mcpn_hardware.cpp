#include "modules/networks/mcpn/mcpn_hardware.hpp"

#include "modules/core/codebook.hpp"
#include "modules/parts/running_mean.hpp"

namespace tapline {
namespace {

Bits pixel_bits_at(const Setup& setup, const std::string& port) {
  return setup.ports.at(port).codes ? Bits{1} : setup.pixel_bits;
}

FramePort weights_at(const Setup& setup, const std::string& port, std::string_view width) {
  const Bits weight = weight_bits_of(setup);
  return FramePort{setup.ports.at(port), setup.parameters.whole(width), weight}.rounded_from(
      setup.pixel_bits);
}

/// All ones, at any width.
constexpr std::uint64_t no_link = ~std::uint64_t{0};

}  // namespace

McpnHardware::McpnHardware(const Setup& setup)
    : cs_codes_(setup.ports.at("cs").codes),
      cs_pixel_bits_(pixel_bits_at(setup, "cs")),
      us_pixel_bits_(pixel_bits_at(setup, "us")),
      neurons_(weights_at(setup, "cs", "lanes")),
      associations_(weights_at(setup, "us", "bus")),
      engines_(setup.parameters),
      metric_(metric_of(setup.parameters)),
      recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
      tags_places_(setup.parameters.is_on("places")),
      evicts_(setup.parameters.choice("when_full") == "evict"),
      cs_means_{setup.parameters.real("vigilance") < 1},
      us_means_{setup.parameters.real("us_vigilance") < 1} {}

Cycles McpnHardware::search(std::uint64_t neurons) {
  if (cs_codes_ == nullptr) return engines_.search(neurons, neurons_.pass());
  ++look_ups_;
  return Cycles{1};
}

Cycles McpnHardware::write_neuron() {
  ++neurons_written_;
  return cs_codes_ ? Cycles{} : neurons_.pass();
}

Cycles McpnHardware::write_association() {
  ++associations_written_;
  return associations_.pass() + Cycles{cs_codes_ ? 0U : 1U};
}

Cycles McpnHardware::compare_associations(std::uint64_t associations) {
  associations_compared_ += associations;
  return associations * fetch() + (us_means_.kept ? engines_.pipeline() : Cycles{});
}

Cycles McpnHardware::write_place() {
  ++places_written_;
  return Cycles{1};
}

Cycles McpnHardware::evict(std::uint64_t associations) {
  freed_ += associations;
  return Cycles{2 * associations + 2};
}

void McpnHardware::count_fetch(std::uint64_t places) {
  ++associations_fetched_;
  places_read_ += places;
}

Cycles McpnHardware::Means::merge(const FramePort& port, std::uint64_t count) {
  if (!kept) return {};
  ++merges;
  largest_count = std::max(largest_count, count);
  return port.pass() + Cycles{1};
}

Hardware McpnHardware::Means::hardware(std::string name, const FramePort& port, std::uint64_t rows) const {
  return kept ? RunningMean::hardware(std::move(name), port, rows, largest_count, merges) : Hardware{};
}

Hardware McpnHardware::hardware(Capacity size) const {
  if (cs_codes_) size.frames = cs_codes_->capacity();
  Hardware parts = neuron_hardware(size.frames);
  parts +=
      association_hardware(cs_codes_ ? size.frames : engines_.capacity_for(size.frames), size.associations);
  if (tags_places_) parts += place_hardware(size);
  parts.capacity = size;
  return parts += {.parameters = {{"CS_PIXELS", neurons_.pixels()},
                                  {"CS_PIXEL_BITS", cs_pixel_bits_.count},
                                  {"US_PIXELS", associations_.pixels()},
                                  {"US_PIXEL_BITS", us_pixel_bits_.count},
                                  {"NEURONS", size.frames},
                                  {"ASSOCIATIONS", size.associations},
                                  {"EVICTS", evicts_ ? 1 : 0}}};
}

Hardware McpnHardware::neuron_hardware(std::uint64_t neurons) const {
  if (cs_codes_) return {.registers = {{"code", 2 * cs_codes_->bits()}}, .parameters = {{"BY_ADDRESS", 1}}};
  const bool scores = recall_threshold_ != Score::identical || cs_means_.kept;
  Hardware parts = engines_.hardware(neurons_, scores ? std::optional{metric_} : std::nullopt, neurons, 0,
                                     neurons_written_ + cs_means_.merges);
  parts += cs_means_.hardware("neuron sums", neurons_, engines_.capacity_for(neurons));
  if (const std::uint64_t rows = engines_.rows_for(neurons); scores && rows > 1) {
    parts.rams.push_back({.name = "ties",
                          .words = rows - 1,
                          .width = address_bits(rows) + Bits{engines_.engines()},
                          .spare_words = rows - 1});
    parts += {.registers = {{"ties", 2 * address_bits(rows)}},
              .lanes = {{"ties", Operation::compare, 1, neurons_.score_bits(metric_)}}};
  }
  if (evicts_) {
    // Its two ends are counted as rows and lanes too.
    const Bits row = address_bits(engines_.rows_for(neurons));
    const Bits end = engines_.engines() > 1 ? row + Bits{engines_.engines() - 1} : Bits{};
    parts += {.registers = {{"ring", 3 * link_bits(neurons) + 2 * end + row + Bits{4}}},
              .lanes = {{"ring", Operation::compare, 3, row}}};
  }
  parts += engines_.threshold(neurons_, metric_, recall_threshold_);
  parts += neurons_.frame_register();
  return parts += {.registers = {{"search states", Bits{16}}},
                   .parameters = {{"CS_WEIGHT_BITS", neurons_.pixel_bits().count},
                                  {"SIMILARITY", static_cast<std::uint64_t>(metric_)},
                                  {"RECALL_THRESHOLD", static_cast<std::uint64_t>(recall_threshold_)}}};
}

Hardware McpnHardware::association_hardware(std::uint64_t lists, std::uint64_t associations) const {
  const Bits link = link_bits(associations);
  const std::uint64_t reads = associations_compared_ + associations_fetched_;
  Hardware parts = us_means_.kept
                       ? associations_.scoring(metric_, 1, engines_.pipeline(), associations_compared_)
                       : associations_.equality(1, associations_compared_);
  Ram frames =
      associations_.ram("associations", associations, reads, associations_written_ + us_means_.merges);
  parts.rams = {{"heads", lists, link}};
  // If a frame fits in one word, its end flag shares that word. On codes, its link does too.
  const auto add_per_association = [&](std::string name, Bits width, bool shares_word) {
    if (shares_word) frames.width += width;
    if (!shares_word) parts.rams.push_back({std::move(name), associations, width});
  };
  add_per_association("ends", Bits{1}, associations_.pass() == Cycles{1});
  add_per_association("links", link, cs_codes_ != nullptr && associations_.pass() == Cycles{1});
  parts.rams.push_back(frames);
  if (evicts_) parts.rams.push_back({"free rows", associations, link, freed_ * link, freed_ * link});
  parts += us_means_.hardware("association sums", associations_, associations);
  parts += associations_.frame_register();
  // An association's number comes out of one of two RAMs.
  parts += associations_.late_addressing(associations, "link address");
  parts += associations_.shades(1);
  return parts += {.registers = {{cs_codes_ ? "code links" : "links", (evicts_ ? 4 : 2) * link}},
                   .lanes = {{"fetched", Operation::select, 1, associations_.word_pixels() * us_pixel_bits_}},
                   .parameters = {{"US_WEIGHT_BITS", associations_.pixel_bits().count},
                                  {"BUS", associations_.word_pixels()}}};
}

/// A place is used as an address. All that is stored there is a link to the same association's previous
/// place.
Hardware McpnHardware::place_hardware(Capacity size) const {
  const Bits link = link_bits(size.places);
  return {.rams = {{"newest_places", size.associations, link},
                   {"earlier_places", size.places, link, places_read_ * link, places_written_ * link}},
          .registers = {{"place lists", 2 * link + 2 * link_bits(size.associations)}},
          .parameters = {{"TAGS_PLACES", 1}, {"PLACES", size.places}}};
}

Preload McpnHardware::preload(const State& state, Capacity size) const {
  const Sequence& neurons = state.get<FrameList>("cs_frames").frames;
  const auto& order = state.get<Wholes>("order");
  const auto vacant = static_cast<std::uint64_t>(std::ranges::count(state.get<Wholes>("set_sizes"), 0));
  Preload preload{{{"LOADED_SLOTS", neurons.size()},
                   {"LOADED_NEURONS", neurons.size() - vacant},
                   {"LOADED_OLDEST", order.empty() ? 0 : order.front()},
                   {"LOADED_ASSOCIATIONS", state.get<FrameList>("us_frames").frames.size()},
                   {"LOADED_PLACES", std::min(state.get<Wholes>("next_place").front(), size.places)}}};
  if (cs_codes_ == nullptr) engines_.preload(preload, neurons_, neurons);
  preload_lists(preload, state, link_bits(size.associations));
  if (tags_places_) preload_places(preload, state, size.places);
  return preload;
}

void McpnHardware::preload_lists(Preload& preload, const State& state, Bits link) const {
  const Sequence& neurons = state.get<FrameList>("cs_frames").frames;
  const Sequence& associations = state.get<FrameList>("us_frames").frames;
  const auto& set_sizes = state.get<Wholes>("set_sizes");
  // On codes, a list runs from its newest association to its oldest.
  Wholes heads(cs_codes_ ? cs_codes_->capacity() : neurons.size(), no_link);
  for (std::uint64_t slot = 0, first = 0; slot < neurons.size(); first += set_sizes[slot++]) {
    const std::uint64_t list = cs_codes_ ? cs_codes_->code_of(neurons[slot]) : slot;
    const std::uint64_t end = first + set_sizes[slot];
    State::require(list < heads.size());
    heads[list] = cs_codes_ ? end - 1 : first;
    for (std::uint64_t row = first; row < end; ++row) {
      const std::uint64_t next = cs_codes_ ? row - 1 : row + 1;
      preload_row(preload, associations[row], next >= first && next < end ? next : no_link, link);
    }
  }
  for (const std::uint64_t head : heads) preload.image("heads").append(head, link).end_word();
}

void McpnHardware::preload_row(Preload& preload, FrameId us, std::uint64_t next, Bits link) const {
  RamImage& rows = preload.image("associations");
  const bool short_frames = associations_.pass() == Cycles{1};
  short_frames ? associations_.write_word(rows, us, 0) : associations_.write_frame(rows, us);
  RamImage& ends = short_frames ? rows : preload.image("ends");
  RamImage& links = cs_codes_ ? ends : preload.image("links");
  ends.append(us == no_frame ? 1 : 0, Bits{1});
  links.append(next, link).end_word();
  if (&links != &ends) ends.end_word();
}

void McpnHardware::preload_places(Preload& preload, const State& state, std::uint64_t places) {
  Wholes earlier(places, no_link);
  auto place = state.get<Wholes>("places").begin();
  for (const std::uint64_t count : state.get<Wholes>("place_counts")) {
    std::uint64_t newest = no_link;
    for (const auto end = place + static_cast<std::ptrdiff_t>(count); place != end; ++place) {
      State::require(*place < places);
      earlier[*place] = std::exchange(newest, *place);
    }
    preload.image("newest_places").append(newest, link_bits(places)).end_word();
  }
  for (const std::uint64_t before : earlier)
    preload.image("earlier_places").append(before, link_bits(places)).end_word();
}

}  // namespace tapline
