#include <stdexcept>

#include "sim/cli/command.hpp"

namespace tapline {

Command analyze_command() {
  return {"analyze", "Not built yet", {}, [](const Arguments&, const Registry&) -> ExitStatus {
            throw std::logic_error("this command is not built yet");
          }};
}

}  // namespace tapline
