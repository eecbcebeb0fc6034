#include "modules/core/signals.hpp"

#include <array>
#include <ostream>

namespace tapline {

std::string_view name_of(Mode mode) {
  constexpr std::array names{"clear", "prime", "learn", "settle", "recall"};
  return names.at(static_cast<std::size_t>(mode));
}

std::string_view name_of(Content content) {
  constexpr std::array names{"blank", "frame", "end", "unknown", "ambiguous", "absent"};
  return names.at(static_cast<std::size_t>(content));
}

std::string_view name_of(ChannelType type) { return type == ChannelType::token ? "token" : "answer"; }

std::string_view name_of(Phase phase) {
  constexpr std::array names{"idle", "stalled", "moving", "searching", "learning", "fetching", "comparing"};
  return names.at(static_cast<std::size_t>(phase));
}

std::ostream& operator<<(std::ostream& stream, const Token& token) {
  stream << name_of(token.mode) << ' ' << name_of(token.content);
  return token.is_frame() ? stream << ' ' << index_of(token.frame) : stream;
}

std::ostream& operator<<(std::ostream& stream, const Answer& answer) {
  return stream << Token{answer.mode, answer.content, answer.frame} << (answer.last ? " last" : "");
}

}  // namespace tapline
