#include "apps/tasks/output_guard.h"

#include <algorithm>

#include "apps/tasks/html.h"
#include "runtime/base/error.h"
#include "runtime/base/read_only_file.h"
#include "runtime/checkpoint/safetensors.h"
#include "runtime/checkpoint/tensor_names.h"

namespace sbcformer::tasks {
namespace {

namespace fs = std::filesystem;

// A checkpoint is another kind: it holds what a model does not, such as the optimizer's state. Only
// the header counts, so that a model which was cut off can be written again.
bool is_model(const ReadOnlyFile& file, std::string_view start) {
  return is_safetensors(start) &&
         read_safetensors_header(file).contains(fmt::format("\"{}\"", kTelltaleTensor));
}

bool may_replace(const fs::path& output, OutputKind kind) try {
  constexpr std::uint64_t kStartBytes = 4096;
  const ReadOnlyFile file(output);
  const std::string start = file.read(0, std::min(file.size(), kStartBytes));
  if (start.empty()) return true;
  if (kind == OutputKind::kModel) return is_model(file, start);
  return is_page(start, kind == OutputKind::kReport ? kEvaluationTitle : kSortingTitle);
} catch (const Error&) {
  return false;
}

}  // namespace

void check_output(const fs::path& output, OutputKind kind, std::initializer_list<fs::path> inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(output, absent)) return;  // AtomicFile refuses folders and devices.
  for (const fs::path& input : inputs) {
    if (fs::equivalent(input, output, absent)) {
      throw Error("{}: the output would replace this input; give it another name", input.string());
    }
  }
  if (may_replace(output, kind)) return;
  throw Error("{}: this file is not {}, so it is left as it is; give the output another name",
              output.string(),
              kind == OutputKind::kModel    ? "an SBCFormer in safetensors"
              : kind == OutputKind::kReport ? "a report of eval"
                                            : "a report of sort");
}

}  // namespace sbcformer::tasks
