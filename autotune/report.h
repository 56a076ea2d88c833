// What a search shows while it runs, and when it ends.
#pragma once

#include <span>
#include <string>

#include "autotune/bench.h"

namespace sbcformer::autotune {

// Replaces the last status on a terminal's standard error. Elsewhere it prints nothing.
void show_status(const std::string& status);

// A row for each layer, with its kernel where that has changed, and a total for each variant.
std::string layer_table(std::span<const LayerChoices> before, std::span<const LayerChoices> after,
                        const Comparison& times);

}  // namespace sbcformer::autotune
