#include "apps/cli/commands.h"
#include "runtime/error.h"

namespace sbcformer::cli {

ExitStatus tune(const Options& /*options*/) {
  throw Error("tune is not built yet");
}

}  // namespace sbcformer::cli
