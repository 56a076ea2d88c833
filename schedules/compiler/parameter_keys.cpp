#include "schedules/compiler/parameter_keys.h"

#include <algorithm>
#include <array>
#include <variant>

#include "runtime/base/error.h"

namespace sbcformer::schedules {
namespace {

using Kernels = bool (*)(const Parameters&);

constexpr Kernels any_kernel = [](const auto&) { return true; };
constexpr Kernels on_cpu = [](const auto& it) { return it.loops != Loops::kCuda; };
constexpr Kernels on_neon = [](const auto& it) { return it.loops == Loops::kNeon; };
constexpr Kernels on_gpu = [](const auto& it) { return it.loops == Loops::kCuda; };
constexpr Kernels in_int8 = [](const auto& it) { return it.precision == Precision::kInt8; };
constexpr Kernels has_codes = [](const auto& it) { return in_int8(it) || it.pairs > 0; };
constexpr Kernels attends = [](const auto& it) { return it.operation == "attend"; };
constexpr Kernels adds_twos = [](const auto& it) { return it.pair_distance != 0; };
constexpr Kernels has_product = [](const auto& it) { return multiplies(it.operation); };
constexpr Kernels has_no_sum = [](const auto& it) {
  return !multiplies(it.operation) && it.operation != "embed";
};

struct Key {
  std::string_view name;
  std::variant<int Parameters::*, bool Parameters::*> member;
  Kernels taken_by;
  int least = 0;
  int most = 1;
  Kernels needed_by = nullptr;  // Among those that take it.
};

constexpr std::array kKeys{
    Key{"side", &Parameters::side, any_kernel, 1, 224},
    Key{"depth", &Parameters::depth, any_kernel, 1, 4096},
    Key{"channels", &Parameters::channels, any_kernel, 1, 4096},
    Key{"panel", &Parameters::panel, any_kernel, 1, 4096, any_kernel},
    Key{"tile_pixels", &Parameters::tile_pixels, any_kernel, 1, 12544, any_kernel},
    Key{"exact_panels", &Parameters::exact_panels, any_kernel},
    Key{"tile_channels", &Parameters::tile_channels, any_kernel, 1, 64, attends},
    Key{"lanes", &Parameters::lanes, on_cpu, 4, 16, any_kernel},
    Key{"unroll", &Parameters::unroll, on_cpu, 1, 64, any_kernel},
    Key{"prefetches", &Parameters::prefetches, on_cpu, 0, 16},
    Key{"prefetch_distance", &Parameters::prefetch_distance, on_cpu, 0, 65536},
    Key{"unroll_taps", &Parameters::unroll_taps, on_cpu, 1, 9},
    Key{"unroll_columns", &Parameters::unroll_columns, on_cpu, 1, 28},
    Key{"unroll_rows", &Parameters::unroll_rows, on_cpu},
    Key{"tile_queries", &Parameters::tile_queries, on_cpu, 1, 64, attends},
    Key{"tile_keys", &Parameters::tile_keys, on_cpu, 1, 49, attends},
    Key{"values_by_tile", &Parameters::values_by_tile, on_cpu},
    Key{"winograd_rows", &Parameters::winograd_rows, on_cpu, 0, 56},
    Key{"adams2019", &Parameters::adams2019, on_cpu},
    Key{"group", &Parameters::group, in_int8, 1, 16, any_kernel},
    Key{"code_bits", &Parameters::code_bits, in_int8, 8, 16, any_kernel},
    Key{"unsigned_codes", &Parameters::unsigned_codes, in_int8},
    Key{"narrow_sums", &Parameters::narrow_sums, in_int8},
    Key{"pairs", &Parameters::pairs, on_cpu, 0, 32},
    Key{"block_tiles", &Parameters::block_tiles, on_cpu, 0, 64},
    Key{"quantize_lanes", &Parameters::quantize_lanes, on_cpu, 4, 64, has_codes},
    Key{"lane_operands", &Parameters::lane_operands, on_neon},
    Key{"source_order", &Parameters::source_order, on_neon},
    Key{"pair_distance", &Parameters::pair_distance, on_neon, 0, 8},
    Key{"register_channels", &Parameters::register_channels, on_neon, 1, 16, adds_twos},
    Key{"thread_channels", &Parameters::thread_channels, on_gpu, 1, 64, has_product},
    Key{"thread_pixels", &Parameters::thread_pixels, on_gpu, 1, 64, has_product},
    Key{"slices", &Parameters::slices, on_gpu, 1, 1024, has_product},
    Key{"turns", &Parameters::turns, on_gpu, 1, 64, has_product},
    Key{"preload", &Parameters::preload, on_gpu},
    Key{"norm_lanes", &Parameters::norm_lanes, on_gpu, 1, 64, any_kernel},
    Key{"threads", &Parameters::threads, on_gpu, 1, 1024, has_no_sum},
    Key{"zero_border", &Parameters::zero_border, on_neon},
    Key{"llvm_flags", &Parameters::llvm_flags, on_cpu},
    Key{"aligned_loads", &Parameters::aligned_loads, on_gpu},
    Key{"dependent_launch", &Parameters::dependent_launch, on_gpu},
};

int whole_number(const std::string& key, const nlohmann::json& value, int least, int most) {
  if (!value.is_number_integer() || value < least || value > most) {
    throw Error("{} must be a whole number from {} to {}, not {}", key, least, most, value.dump());
  }
  return value;
}

}  // namespace

void set_parameter(Parameters& parameters, const std::string& key, const nlohmann::json& value) {
  const auto* found = std::ranges::find(kKeys, key, &Key::name);
  if (found == kKeys.end()) throw Error("there is no parameter {}", key);
  if (!found->taken_by(parameters)) {
    throw Error("{} is not a parameter of these loops in this precision", key);
  }
  const int number = whole_number(key, value, found->least, found->most);
  std::visit([&](auto member) { parameters.*member = number; }, found->member);
}

void check_complete(const Parameters& parameters) {
  for (const Key& key : kKeys) {
    if (key.needed_by != nullptr && key.taken_by(parameters) && key.needed_by(parameters) &&
        parameters.*std::get<int Parameters::*>(key.member) == 0) {
      throw Error("it needs the parameter {}", key.name);
    }
  }
  const ProductForm form = parameters.form();
  if (parameters.winograd_rows > 0 &&
      (!parameters.operation.starts_with("convolve") || form.has_codes() ||
       parameters.side % 2 != 0 || parameters.depth == 3))
    throw Error("winograd_rows is for a convolution of a map to an even side, in plain fp32");
  if (form.has_codes() && parameters.panel % 8 != 0)
    throw Error("with pairs or in int8, panel must be a multiple of 8");
  if (form.step == 0) return;
  const int group = form.signed_pairs ? 2 * parameters.pair_distance : 4;
  if (in_int8(parameters) &&
      (form.group != group || parameters.code_bits != 8 || !parameters.unsigned_codes))
    throw Error("pairs and narrow_sums need unsigned codes of 8 bits, in groups of {}", group);
  if (form.signed_pairs && (form.pairs != 1 || form.step != 2 * group))
    throw Error("with a pair_distance, unroll must be exactly one pair of groups");
  if ((parameters.depth != 0 ? parameters.depth : parameters.depth_factor()) % form.step != 0 ||
      form.step % form.group != 0)
    throw Error("unroll must be whole groups, and divide the depth");
  if (form.pairs == 0) return;
  if (parameters.narrow_sums || parameters.tile_pixels != kPairedPixels ||
      form.step % (2 * form.group) != 0 || 2 * form.pairs * form.group > form.step) {
    throw Error(
        "pairs need a tile of {} pixels, no narrow_sums, and an even number of groups in unroll, "
        "at least two a pair",
        kPairedPixels);
  }
}

Banding banding_from(const nlohmann::json& values) {
  constexpr int kMost = 1 << 26;
  Banding banding;
  for (const auto& item : values.items()) {
    int* member = item.key() == "band_bytes"     ? &banding.band_bytes
                  : item.key() == "min_rows"     ? &banding.min_rows
                  : item.key() == "shared_bytes" ? &banding.shared_bytes
                                                 : nullptr;
    if (member == nullptr) throw Error("banding has no parameter {}", item.key());
    *member = whole_number(item.key(), item.value(), 0, kMost);
  }
  return banding;
}

}  // namespace sbcformer::schedules
