// The command line's grammar. Only this file includes CLI11, which is slow to compile.
#include <malloc.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <exception>
#include <map>

#include "apps/cli/commands.h"
#include "apps/cli/output.h"
#include "apps/tasks/address.h"
#include "apps/tasks/child_process.h"
#include "runtime/api/internals.h"
#include "runtime/cpu/cores.h"

namespace sbcformer::cli {
namespace {

constexpr int kMaxCount = 1'000'000;

// An unset shell variable must not quietly select a default.
std::string check_not_empty(const std::string& value) {
  return value.empty() ? "the value is empty" : "";
}

// CLI::Range lets NaN through.
CLI::Validator between(double least, double most) {
  const std::string range = fmt::format("from {} to {}", least, most);
  return {[=](const std::string& text) {
            const double value = std::strtod(text.c_str(), nullptr);
            return value >= least && value <= most ? "" : text + " is not " + range;
          },
          range};
}

CLI::Option* add_file(CLI::App& command, const std::string& name, auto& file,
                      const std::string& description) {
  return command.add_option(name, file, description)->type_name("FILE")->check(check_not_empty);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      Options& options) {
  static const std::map<std::string, Format> formats{
      {"text", Format::kText}, {"json", Format::kJson}, {"csv", Format::kCsv}};
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("--threads", options.threads, "Threads (default: the available cores)")
      ->check(CLI::Range(1, kMaxThreads))
      ->each([&options](const std::string&) { options.threads_given = true; });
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
  add_file(command, "--model", options.model,
           "A safetensors or PyTorch file (default: $SBCFORMER_MODEL, else what 'convert "
           "--default' installed, else the starter)");
  add_file(command, "--profile", options.profile,
           "A tuning profile, or none (default: $SBCFORMER_PROFILE, else what 'tune' saved)");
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
  add_file(command, "--labels", options.labels, "Class names in UTF-8: one a line, or JSON");
}

void add_class_folders(CLI::App& command, Options& options) {
  command.add_option("FOLDER", options.folder, "A folder with one subfolder a class")
      ->required()
      ->check(check_not_empty);
}

void add_timeout(CLI::App& command, std::optional<double>& seconds, const std::string& action) {
  command
      .add_option("--timeout", seconds,
                  action + " after this much silence; 0 for never (default: by the stream's pace)")
      ->type_name("SECONDS")
      ->check(check_not_empty)
      ->check(between(0, 1e6));
}

CLI::App& add_classify(CLI::App& app, Options& options) {
  CLI::App& command = add_model_command(app, "classify", "Name what photos show", options);
  // As a plain list, CLI11 would split a name like "[a,b]", and end the list at "--". A list that
  // is always short of values has neither fault.
  command
      .add_option("PATH", options.paths, "Image files, folders, or - for frames on standard input")
      ->required()
      ->take_all()
      ->expected(kMaxCount, -1)
      ->allow_extra_args(false);
  command.add_option("--top", options.top, "How many labels to print")
      ->check(CLI::Range(1, kMaxCount))
      ->capture_default_str();
  add_labels(command, options);
  command.add_flag("--logits", options.logits, "Print logits too");
  command.add_flag("--live", options.pacing.live, "With -, always take the newest frame");
  command
      .add_option("--fps", options.pacing.fps, "With -, classify at most this many frames a second")
      ->check(between(1e-5, 1000));
  add_timeout(command, options.pacing.timeout, "With -, stop");
  command.callback([&options] {
    const bool streams = std::ranges::count(options.paths, "-") > 0;
    if (streams && options.paths.size() > 1) throw CLI::ExcludesError("-", "other paths");
    if (!streams && options.pacing.live) throw CLI::RequiresError("--live", "the path -");
    if (!streams && options.pacing.fps > 0) throw CLI::RequiresError("--fps", "the path -");
    if (!streams && options.pacing.timeout) throw CLI::RequiresError("--timeout", "the path -");
  });
  return command;
}

CLI::App& add_watch(CLI::App& app, Options& options) {
  CLI::App& command =
      add_model_command(app, "watch", "Report each visitor that a camera sees", options);
  WatchOptions& watch = options.watch;
  const auto add = [&](const char* name, auto& value, const char* type,
                       const std::string& description) {
    return command.add_option(name, value, description)->type_name(type)->check(check_not_empty);
  };
  add("SOURCE", watch.source, "",
      "A video, a device, an address such as rtsp://..., or - for Motion JPEG on standard input")
      ->envname(kSourceVariable)
      ->required();
  add_labels(command, options);
  add("--for", watch.wanted, "LABEL", "Report only these");
  add("--threshold", watch.threshold, "P", "Report only at this probability or more")
      ->check(between(0, 1));
  add("--zone", watch.zones, "X,Y,W,H",
      "Report only visitors in this area, in pixels or shares of the frame")
      ->allow_extra_args(false);
  add("--ignore", watch.ignored, "X,Y,W,H|LABEL", "Pass over this area, or this label")
      ->allow_extra_args(false);
  add("--save", watch.save, "DIR", "Keep each visit's best frame, and its crop by label");
  add("--save-limit", watch.save_megabytes, "MB", "Past this size, remove its own oldest pictures")
      ->check(between(0.01, 1e9))
      ->needs("--save")
      ->capture_default_str();
  add("--exec", watch.program, "PROGRAM",
      "Run it for each event, with the event's JSON as its input");
  add("--mqtt", watch.broker, "BROKER",
      "Publish to HOST[:PORT] or mqtt[s]://USER@HOST; the password may be in "
      "$SBCFORMER_MQTT_PASSWORD");
  add("--name", watch.name, "NAME", "The camera's name in MQTT and Home Assistant")
      ->needs("--mqtt")
      ->capture_default_str();
  add("--fps", watch.fps, "N", "Look at no more than about this many frames a second")
      ->check(between(0.01, 1000))
      ->capture_default_str();
  add("--source-fps", watch.source_fps, "N", "The frame rate of a recording that has no clock")
      ->check(between(0.01, 1000));
  add_timeout(command, watch.timeout, "Connect again, or stop,");
  return command;
}

CLI::App& add_sort(CLI::App& app, Options& options) {
  CLI::App& command = add_model_command(
      app, "sort", "Copy photos and videos into a folder for each label", options);
  SortOptions& sort = options.sort;
  command.add_option("FOLDER", sort.folder, "A camera's card, or any folder; it is never changed")
      ->required()
      ->check(check_not_empty);
  add_file(command, "--into", sort.into, "Where the labels' folders go")
      ->type_name("DIR")
      ->required();
  command.add_flag("--link", sort.link, "Make symbolic links, not copies");
  add_labels(command, options);
  command.add_option("--threshold", sort.threshold, "Below this probability, sort into unknown/")
      ->check(between(0, 1));
  add_file(command, "--report", sort.report, "Also write an HTML page of thumbnails");
  return command;
}

CLI::App& add_eval(CLI::App& app, Options& options) {
  CLI::App& command =
      add_model_command(app, "eval", "Measure accuracy on labelled photos", options);
  add_class_folders(command, options);
  add_labels(command, options);
  add_file(command, "--report", options.report, "Also write an HTML page that shows the mistakes");
  return command;
}

CLI::App& add_fit(CLI::App& app, Options& options) {
  CLI::App& command = add_model_command(
      app, "fit", "Teach a model your own classes, keeping its backbone", options);
  add_class_folders(command, options);
  add_file(command, "--output", options.output, "The safetensors file to write")->required();
  return command;
}

CLI::App& add_convert(CLI::App& app, Options& options) {
  CLI::App& command =
      *app.add_subcommand("convert", "Write a checkpoint as safetensors, with its labels inside");
  add_file(command, "CHECKPOINT", options.checkpoint, "A PyTorch or safetensors file")->required();
  add_file(command, "--output", options.output, "The safetensors file to write");
  command.add_flag("--default", options.as_default, "Or install it as this user's default model")
      ->excludes("--output");
  add_labels(command, options);
  command.callback([&options] {
    if (options.output.empty() && !options.as_default)
      throw CLI::RequiredError("--output or --default");
  });
  return command;
}

CLI::App& add_tune(CLI::App& app, Options& options) {
  CLI::App& command =
      add_model_command(app, "tune", "Find and save this machine's fastest schedules", options);
  add_variant(command, "Tune this variant, with no model file", options)->excludes("--model");
  command.add_option("--budget", options.budget, "The most time to take")
      ->type_name("SECONDS")
      ->check(between(1, 86'400))
      ->capture_default_str();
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
  command
      .add_flag("--report", options.survey,
                "Time every variant and precision, on one thread and on all")
      ->excludes("--model", "--variant", "--precision", "--target", "--runs", "--layers",
                 "--logits");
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

// Anyone can list a process's arguments, and they show what it has written over them.
void hide_passwords(std::span<char*> arguments, const WatchOptions& watch) {
  for (const std::string& secret : {is_address(watch.source) ? watch.source : "", watch.broker}) {
    for (char* argument : arguments) {
      if (secret.empty() || !std::string_view(argument).ends_with(secret)) continue;
      std::string shown = Address(secret).shown();
      shown.resize(secret.size());
      shown.copy(argument + std::strlen(argument) - secret.size(), secret.size());
    }
  }
}

ExitStatus run(int argc, char** argv) {
  Options options{.threads = std::min(available_cores(), kMaxThreads)};
  CLI::App app("Image classification with SBCFormer.", "sbcformer");
  app.set_version_flag("--version", "sbcformer " SBCFORMER_VERSION);
  app.require_subcommand(0, 1);
  const std::map<const CLI::App*, ExitStatus (*)(const Options&)> commands{
      {&add_classify(app, options), classify},
      {&add_watch(app, options), watch},
      {&add_sort(app, options), sort},
      {&add_eval(app, options), eval},
      {&add_fit(app, options), fit},
      {&add_convert(app, options), convert},
      {&add_tune(app, options), tune},
      {&add_bench(app, options), bench},
      {&add_model_command(app, "info", "Describe this build, this machine and the model", options),
       info},
      {&add_selftest(app, options), selftest}};

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    for (const std::string_view word : std::span(argv + 1, argv + argc)) {
      for (std::size_t at = 0;
           may_hold_password(word) && (at = message.find(word)) != message.npos;)
        message.replace(at, word.size(), "(an address)");
    }
    print_message(message + " (see --help)");
    return ExitStatus::kUsage;
  }

  if (app.got_subcommand("watch")) hide_passwords({argv + 1, argv + argc}, options.watch);
  for (const auto& [grammar, command] : commands) {
    if (grammar->parsed()) return command(options);
  }
  std::cerr << app.help();
  return ExitStatus::kUsage;
}

}  // namespace
}  // namespace sbcformer::cli

int main(int argc, char** argv) {
  namespace cli = sbcformer::cli;
  // malloc would reserve 64 MiB of address space for each thread, and leave none for the pictures.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, 1);
  }
  try {
    return static_cast<int>(cli::run(argc, argv));
  } catch (const std::exception& error) {
    cli::print_message(error.what());
    return static_cast<int>(cli::ExitStatus::kFailure);
  }
}
