// What to do about a poor score of `fit`.
#pragma once

#include <string>
#include <vector>

#include "apps/tasks/chosen_model.h"

namespace sbcformer::tasks {

// A sentence for each step, the likeliest to help first. None if the report's score is good.
std::vector<std::string> advice_for(const Json& report, const ChosenModel& chosen);

}  // namespace sbcformer::tasks
