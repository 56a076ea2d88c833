#include "apps/tasks/chosen_model.h"

#include <nlohmann/json.hpp>

#include "apps/tasks/escape.h"
#include "runtime/cpu/cores.h"

namespace sbcformer::tasks {

int ChosenModel::threads_for_all() const {
  return threads > 0 ? threads : std::min(available_cores(), kMaxThreads);
}

std::string describe(const ChosenModel& chosen) {
  const Model& model = *chosen.model;
  const int threads = chosen.threads_for_one();
  return fmt::format("{} (SBCFormer-{}, {} classes) on {}, {}, {} thread{}{}",
                     for_terminal(chosen.name()), model.variant_name(), model.labels().size(),
                     model.target(), name_of(model.precision()), threads, threads == 1 ? "" : "s",
                     model.profile().empty() ? "" : ", tuned");
}

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json settings_report(const ChosenModel& chosen) {
  const Model& model = *chosen.model;
  return {{"variant", model.variant_name()},
          {"target", model.target()},
          {"precision", name_of(model.precision())},
          {"threads", chosen.threads_for_one()},
          {"profile", model.profile().empty() ? Json() : Json(model.profile())}};
}

}  // namespace sbcformer::tasks
