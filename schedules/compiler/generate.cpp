// Compiles the kernels that a parameter file lists into one static library, and writes their table.
//
//   sbcformer-generate PARAMETERS.json NAME HALIDE_TARGET FOLDER [TUNED.json]
//       writes NAME.a, NAME.h and the table NAME.cpp
//   sbcformer-generate PARAMETERS.json trials HALIDE_TARGET FOLDER TRIALS.json
//       the same for only the wide search's trials, on all cores, without those that fail
//   sbcformer-generate --runtime NAME HALIDE_TARGET FOLDER
//       writes Halide's runtime, NAME.a
#include <fmt/format.h>

#include <fstream>
#include <iostream>
#include <thread>
#include <utility>

#include "schedules/compiler/compiler.h"
#include "schedules/compiler/parameter_file.h"

namespace sbcformer::schedules {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

void write(const std::string& file, const std::string& text) {
  std::ofstream stream(file);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream << text << std::flush;
}

// Halide's own header is mostly preamble, and its guard has the build folder's path.
std::string prototypes_of(const Compilation& job) {
  std::ifstream header(job.stem + ".h");
  std::string prototypes;
  for (std::string line; std::getline(header, line);) {
    if (line.contains(job.function) && line.ends_with(");")) prototypes += line + '\n';
  }
  return prototypes + '\n';
}

std::string code_of(const LayerShape& shape) {
  return fmt::format("{{{}, {}, {}}}", shape.side, shape.depth, shape.channels);
}

std::string code_of(const ProductForm& form) {
  return fmt::format("{{{}, {}, {}, {}, {}}}", form.group, form.largest_code, form.step, form.pairs,
                     form.signed_pairs);
}

std::string code_of(Precision precision) {
  return fmt::format("Precision{{{}}}", std::to_underlying(precision));
}

struct Library {
  std::string name;
  Banding banding;
  std::vector<Entry> entries;
  std::size_t defaults = 0;  // The entries after these are candidates.
};

// The wide search's winners come first, and so take precedence.
Library library_of(const ParameterFile& file, const std::string& name, const json& tuned) {
  file.check_tuned(tuned);
  std::vector<Entry> entries = tuned.value("kernels", json::array());
  if (name == "trials") return {name, {}, file.completed(entries)};
  for (const Entry& entry : file["kernels"]) entries.push_back(entry);
  const std::size_t defaults = file.completed(entries).size();
  for (const Entry& entry : file["kernels"]) {
    std::ranges::copy(file.variations(entry, file["candidates"]), std::back_inserter(entries));
  }
  return {name, banding_from(tuned.value("banding", file["banding"])), file.completed(entries),
          defaults};
}

void generate(const ParameterFile& file, const Library& library, const Halide::Target& target,
              const std::string& stem) {
  // One object for each kernel: in a linked module all GPU kernels would share one's source.
  fs::create_directories(stem + ".objects");
  std::vector<Compilation> jobs;
  for (const Entry& entry : library.entries) {
    const Parameters parameters = file.parameters_of(entry);
    const std::size_t hash =
        std::hash<std::string>()(target.to_string() + file.in_full(entry).dump());
    const std::string function =
        jobs.size() < library.defaults
            ? fmt::format("sbcformer_{}_{}_{}", library.name, parameters.operation, jobs.size())
            : fmt::format("sbcformer_{}_candidate_{:x}", library.name, hash);
    jobs.push_back({parameters, function, fmt::format("{}.objects/{}-{:x}", stem, function, hash)});
  }
  const bool are_trials = library.defaults == 0;
  compile_all(jobs, target, are_trials ? static_cast<int>(std::thread::hardware_concurrency()) : 1);

  std::vector<std::string> objects;
  std::string header;
  std::string declarations;
  std::string rows;
  std::string failures;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const auto& [parameters, function, path] = jobs[index];
    const std::string entry = file.name_of(library.entries[index]);
    if (!jobs[index].succeeded()) {
      failures += fmt::format("\n{}: {}", entry, contents_of(path + ".error"));
      continue;
    }
    objects.push_back(path + ".o");
    if (index < library.defaults)
      header += fmt::format("// {}\n{}", entry, prototypes_of(jobs[index]));
    declarations += fmt::format(
        "int {0}_argv(void**);\nconst halide_filter_metadata_t* {0}_metadata();\n", function);
    rows += fmt::format(
        "  {{\"{1}\", {2}, {3}, {4}, {5}, {0}_argv, {0}_metadata, \"{6}\", {7}, {8}}},\n", function,
        parameters.operation, code_of(parameters.shape()), parameters.panel, parameters.tile_pixels,
        code_of(parameters.form()), entry, parameters.exact_panels, code_of(parameters.precision));
  }
  if (!are_trials && !failures.empty())
    throw std::runtime_error("these do not compile:" + failures);
  write(stem + ".a", "!<arch>\n");  // Halide refuses to write an empty one.
  if (!objects.empty()) Halide::create_static_library(objects, target, stem + ".a");
  write(stem + ".h",
        fmt::format(
            "#pragma once\n\n#include \"HalideRuntime.h\"\n\n"
            "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}#ifdef __cplusplus\n}}\n#endif\n",
            header));

  std::string in_fp32;
  for (const Entry& entry : file["in_fp32"]) {
    const Parameters layers = file.parameters_of(entry);
    in_fp32 += fmt::format("{{\"{}\", {}}}, ", layers.operation, code_of(layers.shape()));
  }
  const auto [band_bytes, min_rows, shared_bytes] = library.banding;
  write(stem + ".cpp",
        fmt::format("#include <array>\n\n#include \"runtime/kernels/kernel_table.h\"\n\n"
                    "extern \"C\" {{\n{0}}}\n\nnamespace sbcformer {{\n"
                    "constexpr std::array<Kernel, {1}> kKernels{{{{\n{2}}}}};\n"
                    "constexpr std::array<Fp32Layers, {3}> kInFp32{{{{{4}}}}};\n"
                    "extern const KernelTable {5}_kernels{{\"{5}\", {{{6}, {7}, {8}}}, kKernels, "
                    "{9}, kInFp32}};\n"
                    "}}\n",
                    declarations, objects.size(), rows, file["in_fp32"].size(), in_fp32,
                    library.name, band_bytes, min_rows, shared_bytes, code_of(file.precision())));
}

void run(const std::string& source, const std::string& name, Halide::Target target,
         const fs::path& folder, const char* tuned) {
  const std::string stem = folder / name;
  if (source == "--runtime") {
    Halide::compile_standalone_runtime({{Halide::OutputFileType::static_library, stem + ".a"}},
                                       target);
    return;
  }
  target.set_features(
      {Halide::Target::NoRuntime, Halide::Target::UserContext, Halide::Target::NoBoundsQuery});
  const ParameterFile file(source);
  generate(file, library_of(file, name, tuned != nullptr ? read_json(tuned) : json::object()),
           target, stem);
}

}  // namespace
}  // namespace sbcformer::schedules

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) {
    std::cerr << "usage: sbcformer-generate PARAMETERS.json|--runtime NAME HALIDE_TARGET FOLDER "
                 "[TUNED.json]\n";
    return 2;
  }
  try {
    sbcformer::schedules::run(argv[1], argv[2], Halide::Target(argv[3]), argv[4], argv[5]);
    return 0;
  } catch (const Halide::Error& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << argv[2] << ": " << error.what() << '\n';
  }
  return 1;
}
