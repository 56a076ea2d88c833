// The state of a single-board computer, which explains its timings.
#pragma once

#include "apps/cli/output.h"

namespace sbcformer::cli {

// Empty on a machine without a device tree, such as a PC. A reading that is not offered is null.
Json board_report();

// Lines for a report that holds board_report()'s keys.
void print_board_as_text(const Json& report);

}  // namespace sbcformer::cli
