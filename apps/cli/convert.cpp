#include "apps/cli/commands.h"
#include "runtime/error.h"

namespace sbcformer::cli {

ExitStatus convert(const Options& /*options*/) {
  throw Error("convert is not built yet");
}

}  // namespace sbcformer::cli
