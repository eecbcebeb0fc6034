#include "modules/core/error.hpp"

#include <utility>

namespace tapline {

Location Location::in(std::string file, std::uint32_t line, std::uint32_t column) {
  return {std::make_shared<const std::string>(std::move(file)), line, column};
}

std::string Location::text() const {
  std::string text = file ? *file : "";
  if (line != 0) text += ":" + std::to_string(line);
  if (column != 0) text += ":" + std::to_string(column);
  return text;
}

InputError::InputError(const Location& where, std::string_view cause)
    : std::runtime_error((where.file ? where.text() + ": " : "").append(cause)) {}

}  // namespace tapline
