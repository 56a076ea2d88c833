// sbcformer._native: the C++ interface, as far as the Python package needs it.
#include "apps/python/binding.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <utility>

namespace sbcformer {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Picture = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;
using Tensor = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

nb::bytearray copy_of(std::span<const float> values) {
  return nb::bytearray(values.data(), values.size_bytes());
}

// The library refuses such a side with a message.
int clamped(std::size_t side) {
  return static_cast<int>(std::min<std::size_t>(side, INT_MAX));
}

// The array as it lies, if the library can read it so. Besides plain frames and their crops, that
// covers frame[..., ::-1] and frame[..., :3].
std::optional<Pixels> in_place(const Picture& array, bool bgr) {
  const std::size_t channels = array.shape(2);
  const std::int64_t step = array.stride(1);
  Pixels pixels{array.data(), clamped(array.shape(1)), clamped(array.shape(0)),
                static_cast<std::ptrdiff_t>(array.stride(0)), PixelFormat::kGrey};
  if (std::abs(pixels.stride) < step * pixels.width) return std::nullopt;
  if (channels == 1) return step == 1 ? std::optional(pixels) : std::nullopt;

  const bool reversed = channels == 3 && array.stride(2) == -1;
  if (reversed) pixels.data -= 2;
  if (!reversed && array.stride(2) != 1) return std::nullopt;
  // A fourth byte that the array leaves out can be read if it is in the same aligned word.
  const bool words = (reinterpret_cast<std::uintptr_t>(pixels.data) | pixels.stride) % 4 == 0;
  if (step == 4 && (channels == 4 || words)) {
    pixels.format = bgr != reversed ? PixelFormat::kBgrx : PixelFormat::kRgbx;
  } else if (step == 3 && channels == 3) {
    pixels.format = bgr != reversed ? PixelFormat::kBgr : PixelFormat::kRgb;
  } else {
    return std::nullopt;
  }
  return pixels;
}

Pixels packed(const Picture& array, bool bgr, std::vector<std::uint8_t>& storage) {
  const auto view = array.view();
  if (std::cmp_greater(view.shape(0) * view.shape(1), Pixels::kMaxCount))
    throw Exception("the image is over the limit of " + std::to_string(Pixels::kMaxCount) +
                    " pixels");
  const std::size_t last = std::min<std::size_t>(view.shape(2) - 1, 2);
  storage.resize(view.shape(0) * view.shape(1) * 3);
  std::uint8_t* to = storage.data();
  for (std::size_t y = 0; y < view.shape(0); ++y) {
    for (std::size_t x = 0; x < view.shape(1); ++x) {
      for (const std::size_t channel : {std::size_t{0}, last / 2, last})
        *to++ = view(y, x, channel);
    }
  }
  return {storage.data(), clamped(view.shape(1)), clamped(view.shape(0)), 0,
          bgr ? PixelFormat::kBgr : PixelFormat::kRgb};
}

void run_pixels(Context& context, const Picture& array, bool bgr, int orientation) {
  without_gil([&] {
    std::vector<std::uint8_t> storage;
    const std::optional<Pixels> direct = in_place(array, bgr);
    Pixels pixels = direct ? *direct : packed(array, bgr, storage);
    pixels.orientation = orientation;
    context.run_pixels(pixels);
  });
}

void translate(const std::exception_ptr& thrown, void* error_class) try {
  std::rethrow_exception(thrown);
} catch (const Exception& error) {
  PyErr_SetObject(static_cast<PyObject*>(error_class), text_of(error.what()).ptr());
}

void bind_model(nb::module_& module) {
  nb::enum_<Precision>(module, "Precision")
      .value("fp32", Precision::kFp32)
      .value("int8", Precision::kInt8);
  nb::class_<LoadedModel>(module, "Model")
      .def("__init__",
           [](LoadedModel* self, const fs::path& file, const std::string& target,
              Precision precision, const fs::path& profile) {
             without_gil(
                 [&] { new (self) LoadedModel{Model::load(file, target, precision, profile)}; });
           })
      .def("labels", [](const LoadedModel& self) { return self.shared->labels(); })
      .def("variant", [](const LoadedModel& self) { return self.shared->variant_name(); })
      .def("target", [](const LoadedModel& self) { return self.shared->target(); })
      .def("warning",
           [](const LoadedModel& self) { return text_of(self.shared->profile_warning()); });
}

void bind_context(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def("__init__", [](Context* self, const LoadedModel& model,
                          int threads) { new (self) Context(model.shared, threads); })
      .def("threads", &Context::threads)
      .def("keep_stage_maps", &Context::keep_stage_maps)
      .def("run_file",
           [](Context& self, const fs::path& file) { without_gil([&] { self.run_file(file); }); })
      .def("run_encoded",
           [](Context& self, const Bytes& bytes) {
             without_gil([&] { self.run_encoded({bytes.data(), bytes.size()}); });
           })
      .def("run_pixels", run_pixels)
      .def("run_tensor",
           [](Context& self, const Tensor& tensor) {
             without_gil([&] { self.run({tensor.data(), tensor.size()}); });
           })
      .def("top",
           [](const Context& self, std::size_t count) {
             std::vector<std::pair<std::size_t, double>> pairs;
             for (const auto& [index, probability] : self.top(count))
               pairs.emplace_back(index, probability);
             return pairs;
           })
      .def("unknown", &Context::unknown)
      .def("logits", [](const Context& self) { return copy_of(self.logits()); })
      .def("embedding", [](Context& self) { return copy_of(self.embedding()); })
      .def("stage_map", [](const Context& self, int stage) {
        const StageMap map = self.stage_map(stage);
        return std::pair(copy_of(map.values), map.side);
      });
}

}  // namespace
}  // namespace sbcformer

NB_MODULE(_native, module) {
  namespace nb = nanobind;
  // A daemon thread's classifier outlives the interpreter, which is no leak.
  nb::set_leak_warnings(false);
  PyObject* error_class =
      PyErr_NewExceptionWithDoc("sbcformer.Error", "A model, image or target that cannot be used.",
                                PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(error_class);
  nb::register_exception_translator(sbcformer::translate, error_class);

  module.def("version", sbcformer::version);
  sbcformer::bind_model(module);
  sbcformer::bind_context(module);
  sbcformer::bind_tasks(module);
}
