#include <stdexcept>

#include "sim/cli/command.hpp"

namespace tapline {

Command sweep_command() {
  return {"sweep", "Not built yet", {}, [](const Arguments&, const Registry&) -> ExitStatus {
            throw std::logic_error("this command is not built yet");
          }};
}

}  // namespace tapline
