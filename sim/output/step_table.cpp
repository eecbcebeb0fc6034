#include "sim/output/step_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

template <typename Item, typename Text>
std::string first_of(const std::vector<Item>& items, std::size_t most, std::string_view separator,
                     const Text& text_of) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < std::min(items.size(), most); ++at) parts.push_back(text_of(items[at]));
  if (items.size() > most) parts.push_back(fmt::format("…{} more", with_commas(items.size() - most)));
  return joined(parts, separator);
}

}  // namespace

StepTable::StepTable(const Netlist& netlist, FrameNames& names)
    : netlist_(netlist), names_(names), voters_(Voters::of(netlist)) {}

std::vector<std::string> StepTable::headings(Mode mode) const {
  std::vector<std::string> cells{"step", "cs"};
  if (mode == Mode::learn) cells.emplace_back("us");
  for (const Voters::Network& network : voters_.networks) cells.push_back(network.name);
  if (mode == Mode::learn) return cells;
  for (const Voters::Comparator& comparator : voters_.comparators) cells.push_back(comparator.name);
  if (netlist_.out) cells.emplace_back("out");
  return cells;
}

std::vector<std::string> StepTable::row(const StepRecord& step) const {
  std::vector<std::string> cells{std::to_string(step.position), token_cell(step, netlist_.cs)};
  if (step.mode == Mode::learn) cells.push_back(token_cell(step, netlist_.us));
  for (const Voters::Network& network : voters_.networks) cells.push_back(network_cell(step, network));
  if (step.mode == Mode::learn) return cells;
  for (const Voters::Comparator& comparator : voters_.comparators) {
    cells.push_back(vote_cell(step, comparator));
  }
  if (netlist_.out) cells.push_back(token_cell(step, *netlist_.out));
  return cells;
}

std::string StepTable::token_cell(const StepRecord& step, std::size_t net) const {
  const Token& token = step.nets[net].token;
  return token.content == Content::absent ? "" : names_.label(net, token.content, token.frame);
}

std::string StepTable::vote_cell(const StepRecord& step, const Voters::Comparator& comparator) const {
  const Crossing& out = step.nets[comparator.out];
  std::string cell = token_cell(step, comparator.out);
  if (comparator.votes_on_places && out.winner) cell += fmt::format("@{}", *out.winner);
  return out.token.voters == 0 ? cell : fmt::format("{}, {}/{}", cell, out.token.votes, out.token.voters);
}

std::string StepTable::network_cell(const StepRecord& step, const Voters::Network& network) const {
  constexpr std::size_t most_members = 12;
  const auto carries = [&](std::size_t net) { return step.nets[net].token.is_frame(); };
  if (!network.inputs.empty() && std::ranges::none_of(network.inputs, carries)) {
    return shown_content(Content::blank);
  }
  const Crossing& out = step.nets[network.out];
  const std::string inputs =
      first_of(network.inputs, most_members, " ", [&](std::size_t net) { return token_cell(step, net); });
  const std::string offers = first_of(out.offers, most_members, ", ",
                                      [&](const Offer& offer) { return offer_text(offer, network.out); });
  if (step.mode == Mode::learn) {
    return fmt::format("{} → {}{}", inputs, offers, out.winner ? fmt::format(" #{}", *out.winner) : "");
  }
  const bool is_set = std::ranges::any_of(out.offers, [](const Offer& offer) {
    return offer.content == Content::frame || offer.content == Content::end;
  });
  return is_set ? fmt::format("{} → {{{}}}", inputs, offers) : fmt::format("{} → {}", inputs, offers);
}

std::string StepTable::offer_text(const Offer& offer, std::size_t net) const {
  constexpr std::size_t most_places = 3;
  std::string label = names_.label(net, offer.content, offer.frame);
  const std::size_t shown = std::min(offer.place_count, most_places);
  for (std::size_t at = 0; at < shown; ++at)
    label += fmt::format("{}{}", at == 0 ? '@' : ',', offer.first_places[at]);
  return offer.place_count > shown ? fmt::format("{}+{}", label, offer.place_count - shown) : label;
}

}  // namespace tapline
