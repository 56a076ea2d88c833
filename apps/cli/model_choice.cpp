#include "apps/cli/model_choice.h"

#include "apps/cli/output.h"
#include "apps/tasks/labels_file.h"

namespace sbcformer::cli {

ChosenModel choose_model(const Options& options) {
  ChosenModel chosen{.profile = options.profile,
                     .threads = options.threads_given ? options.threads : 0,
                     .labels_file = options.labels};
  if (options.variant.empty()) {
    const FoundModel found =
        options.model.empty() ? find_default_model() : FoundModel{options.model};
    chosen.file = found.file;
    chosen.source = found.source;
    chosen.model = Model::load(chosen.file, options.target, options.precision, options.profile);
  } else {
    chosen.model = model_from_formula(variant_named(options.variant), options.target,
                                      options.precision, options.profile);
  }
  const Model& model = *chosen.model;
  for (const std::string& line : {Internals::remark(model), model.profile_warning()}) {
    if (!line.empty()) print_message(line);
  }
  if (!options.labels.empty()) chosen.renamed = read_labels(options.labels, model.labels().size());
  return chosen;
}

ChosenModel choose_model_for_photos(const Options& options) {
  ChosenModel chosen = choose_model(options);
  if (const auto caveat = caveat_of(chosen.source); !caveat.empty()) print_message(caveat);
  return chosen;
}

}  // namespace sbcformer::cli
