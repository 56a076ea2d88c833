#include "apps/cli/commands.h"
#include "runtime/error.h"

namespace sbcformer::cli {

ExitStatus fit(const Options& /*options*/) {
  throw Error("fit is not built yet");
}

}  // namespace sbcformer::cli
