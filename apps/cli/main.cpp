// The command line's grammar. Only this file includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <exception>
#include <map>

#include "apps/cli/commands.h"
#include "apps/cli/output.h"
#include "runtime/context.h"
#include "runtime/cpu/cores.h"

namespace sbcformer::cli {
namespace {

constexpr int kMaxCount = 1'000'000;

// An unset shell variable must not quietly select a default.
std::string check_not_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      Options& options) {
  static const std::map<std::string, Format> formats{
      {"text", Format::kText}, {"json", Format::kJson}, {"csv", Format::kCsv}};
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("--threads", options.threads, "Threads (default: the available cores)")
      ->check(CLI::Range(1, kMaxThreads));
  command.add_option("--target", options.target, "auto, or a target that 'info' lists");
  command
      .add_option_function<std::string>(
          "--format",
          [&options](const std::string& format) { options.format = formats.at(format); },
          "Output format; json is one object a line")
      ->check(CLI::IsMember(formats));
  return command;
}

CLI::App& add_model_command(CLI::App& app, const std::string& name, const std::string& description,
                            Options& options) {
  CLI::App& command = add_command(app, name, description, options);
  command
      .add_option("--model", options.model,
                  "A safetensors file (default: $SBCFORMER_MODEL, else the 17-class plant starter)")
      ->type_name("FILE")
      ->check(check_not_empty);
  command
      .add_option_function<std::string>(
          "--precision",
          [&options](const std::string& choice) { options.precision = precision_named(choice); },
          "Arithmetic of the dense layers (default: fp32)")
      ->check(CLI::IsMember({"fp32", "int8"}));
  return command;
}

CLI::Option* add_variant(CLI::App& command, const std::string& description, Options& options) {
  std::vector<std::string> variants(kVariants.size());
  std::ranges::transform(kVariants, variants.begin(), &Variant::name);
  return command.add_option("--variant", options.variant, description)
      ->transform(CLI::IsMember(variants, CLI::ignore_case));
}

void add_labels(CLI::App& command, Options& options) {
  command.add_option("--labels", options.labels, "Class names, one a line, in UTF-8")
      ->type_name("FILE")
      ->check(check_not_empty);
}

CLI::App& add_classify(CLI::App& app, Options& options) {
  CLI::App& command = add_model_command(app, "classify", "Name what photos show", options);
  // As a plain list, CLI11 would split a name like "[a,b]", and end the list at "--". A list that
  // is always short of values has neither fault.
  command.add_option("PATH", options.paths, "Image files, or folders of them")
      ->required()
      ->take_all()
      ->expected(kMaxCount, -1)
      ->allow_extra_args(false);
  command.add_option("--top", options.top, "How many labels to print")
      ->check(CLI::Range(1, kMaxCount))
      ->capture_default_str();
  add_labels(command, options);
  command.add_flag("--logits", options.logits, "Print logits too");
  return command;
}

CLI::App& add_eval(CLI::App& app, Options& options) {
  CLI::App& command =
      add_model_command(app, "eval", "Measure accuracy on labelled photos", options);
  command.add_option("FOLDER", options.folder, "A folder with one subfolder a class")
      ->required()
      ->check(check_not_empty);
  add_labels(command, options);
  return command;
}

CLI::App& add_bench(CLI::App& app, Options& options) {
  CLI::App& command = add_model_command(app, "bench", "Time the network on this machine", options);
  add_variant(command, "Time this variant, with no model file", options)->excludes("--model");
  command.add_option("--runs", options.runs, "Timed runs")
      ->check(CLI::Range(1, kMaxCount))
      ->capture_default_str();
  command.add_flag("--layers", options.layers, "Time each layer too");
  command.add_flag("--logits", options.logits, "Add the logits to --format json");
  command.callback([&options] {
    if (options.logits && options.format != Format::kJson) {
      throw CLI::RequiresError("--logits", "--format json");
    }
  });
  return command;
}

CLI::App& add_selftest(CLI::App& app, Options& options) {
  CLI::App& command =
      add_command(app, "selftest", "Check the network's arithmetic on this machine", options);
  add_variant(command, "Check only this variant", options);
  return command;
}

ExitStatus run(int argc, char** argv) {
  Options options{.threads = std::min(available_cores(), kMaxThreads)};
  CLI::App app("Image classification with SBCFormer.", "sbcformer");
  app.set_version_flag("--version", "sbcformer " SBCFORMER_VERSION);
  app.require_subcommand(0, 1);
  const CLI::App& classify_command = add_classify(app, options);
  const CLI::App& eval_command = add_eval(app, options);
  const CLI::App& bench_command = add_bench(app, options);
  const CLI::App& info_command =
      add_model_command(app, "info", "Describe this build, this machine and the model", options);
  const CLI::App& selftest_command = add_selftest(app, options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    print_message(std::string(error.what()) + " (see --help)");
    return ExitStatus::kUsage;
  }

  if (classify_command.parsed()) return classify(options);
  if (eval_command.parsed()) return eval(options);
  if (bench_command.parsed()) return bench(options);
  if (info_command.parsed()) return info(options);
  if (selftest_command.parsed()) return selftest(options);
  std::cerr << app.help();
  return ExitStatus::kUsage;
}

}  // namespace
}  // namespace sbcformer::cli

int main(int argc, char** argv) {
  namespace cli = sbcformer::cli;
  try {
    return static_cast<int>(cli::run(argc, argv));
  } catch (const std::exception& error) {
    cli::print_message(error.what());
    return static_cast<int>(cli::ExitStatus::kFailure);
  }
}
