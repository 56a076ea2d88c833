// Compiles the kernels that a parameter file lists into one static library, and writes their table.
//
//   sbcformer-generate PARAMETERS.json NAME HALIDE_TARGET FOLDER   writes NAME.a and NAME.cpp
//   sbcformer-generate --runtime NAME HALIDE_TARGET FOLDER         writes Halide's runtime, NAME.a
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "schedules/cortex_a72/neon_loops.h"
#include "schedules/schedule.h"

namespace sbcformer::schedules {
namespace {

using Halide::OutputFileType;
using nlohmann::json;

// A kernel's entry overrides the file's defaults.
Parameters parameters_of(const json& entry, const json& defaults, const Halide::Target& target) {
  json values = defaults;
  values.update(entry);
  values["dependent_launch"] = static_cast<int>(target.has_feature(Halide::Target::CUDA));
  values.erase("operation");
  return {entry.at("operation"),
          {values.value("side", 0), values.value("depth", 0), values.value("channels", 0)},
          values};
}

Halide::Module compile(const Parameters& parameters, const std::string& function,
                       const Halide::Target& target) {
  Ports ports(parameters);
  Halide::Pipeline pipeline = target.has_gpu_feature() ? schedule_for_gpu(parameters, ports)
                                                       : schedule_for_cpu(parameters, ports);
  Halide::Module module = pipeline.compile_to_module(ports.arguments(), function, target);
  if (target.arch == Halide::Target::ARM) tune_llvm_for_neon(module);
  return module;
}

void generate(const json& file, const std::string& name, const Halide::Target& target,
              const std::string& stem) {
  // One object for each kernel: in a linked module all GPU kernels would share one's source.
  std::filesystem::create_directories(stem + ".objects");
  std::vector<std::string> objects;
  std::string declarations;
  std::string rows;
  for (const json& entry : file.at("kernels")) {
    const Parameters parameters = parameters_of(entry, file.at("defaults"), target);
    const LayerShape& shape = parameters.shape;
    const std::string function =
        fmt::format("sbcformer_{}_{}_{}", name, parameters.operation, objects.size());
    objects.push_back(fmt::format("{}.objects/{}.o", stem, objects.size()));
    try {
      compile(parameters, function, target).compile({{OutputFileType::object, objects.back()}});
    } catch (const Halide::Error& error) {
      throw std::runtime_error(fmt::format("{}: {}", entry.dump(), error.what()));
    }
    declarations += fmt::format(
        "int {0}_argv(void**);\nconst halide_filter_metadata_t* {0}_metadata();\n", function);
    rows += fmt::format(
        "  {{\"{1}\", {{{2}, {3}, {4}}}, {5}, {6}, {7}, {0}_argv, {0}_metadata}},\n", function,
        parameters.operation, shape.side, shape.depth, shape.channels, parameters["panel"],
        parameters["tile_pixels"], parameters.is_int8() ? parameters["group"] : 0);
  }
  Halide::create_static_library(objects, target, stem + ".a");

  const json banding = file.value("banding", json::object());
  std::ofstream table(stem + ".cpp");
  table.exceptions(std::ios::failbit | std::ios::badbit);
  table << fmt::format(
      "#include \"schedules/kernel_table.h\"\n\nextern \"C\" {{\n{0}}}\n\nnamespace sbcformer {{\n"
      "constexpr Kernel kKernels[] = {{\n{1}}};\n"
      "extern const KernelTable {2}_kernels{{\"{2}\", {{{3}, {4}, {5}}}, kKernels}};\n}}\n",
      declarations, rows, name, banding.value("band_bytes", 0), banding.value("min_rows", 0),
      banding.value("shared_bytes", 0));
  table.close();
}

void run(const std::string& source, const std::string& name, Halide::Target target,
         const std::filesystem::path& folder) {
  const std::string stem = folder / name;
  if (source == "--runtime") {
    Halide::compile_standalone_runtime({{OutputFileType::static_library, stem + ".a"}}, target);
    return;
  }
  target.set_features(
      {Halide::Target::NoRuntime, Halide::Target::UserContext, Halide::Target::NoBoundsQuery});
  std::ifstream file(source);
  generate(json::parse(file, nullptr, true, /*ignore_comments=*/true), name, target, stem);
}

}  // namespace
}  // namespace sbcformer::schedules

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: sbcformer-generate PARAMETERS.json|--runtime NAME HALIDE_TARGET FOLDER\n";
    return 2;
  }
  try {
    sbcformer::schedules::run(argv[1], argv[2], Halide::Target(argv[3]), argv[4]);
    return 0;
  } catch (const Halide::Error& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
