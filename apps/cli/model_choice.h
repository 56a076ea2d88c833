// Loads the model that the options ask for.
#pragma once

#include "apps/cli/commands.h"

namespace sbcformer::cli {

// With the names of --labels. Says what there is to know about the file and the profile.
ChosenModel choose_model(const Options& options);

// Says its caveat too, since the user will rely on the answers.
ChosenModel choose_model_for_photos(const Options& options);

}  // namespace sbcformer::cli
