// The C interface, which turns the C++ one's exceptions into statuses.
#include <array>
#include <new>

#include "runtime/api/internals.h"
#include "runtime/base/precision.h"
#include "runtime/include/sbcformer/sbcformer.h"

using sbcformer::PixelFormat;

static_assert(SBCFORMER_TENSOR_SIZE == sbcformer::Context::kTensorSize);
static_assert(PixelFormat{SBCFORMER_RGB} == PixelFormat::kRgb &&
              PixelFormat{SBCFORMER_BGR} == PixelFormat::kBgr &&
              PixelFormat{SBCFORMER_RGBX} == PixelFormat::kRgbx &&
              PixelFormat{SBCFORMER_BGRX} == PixelFormat::kBgrx &&
              PixelFormat{SBCFORMER_GREY} == PixelFormat::kGrey);

struct sbcformer_model {
  std::shared_ptr<const sbcformer::Model> shared;
  // Views need not end in a zero.
  std::string variant{shared->variant_name()};
  std::string target{shared->target()};
};

struct sbcformer_context {
  std::shared_ptr<const sbcformer::Model> model;
  sbcformer::Context context;
};

namespace {

// Room for the longest path and a sentence, so that reporting a failure cannot fail.
thread_local std::array<char, 5000> last_error{};

sbcformer_status fail(sbcformer_status status, std::string_view message) {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

template <typename Call>
sbcformer_status guarded(std::initializer_list<const void*> required, const Call& call) try {
  for (const void* pointer : required) {
    if (pointer == nullptr) return fail(SBCFORMER_NULL_ARGUMENT, "a required argument is NULL");
  }
  call();
  return SBCFORMER_OK;
} catch (const std::bad_alloc&) {
  return fail(SBCFORMER_FAILED, "there is not enough memory");
} catch (const std::exception& error) {
  return fail(SBCFORMER_FAILED, error.what());
}

// A refused input must not leave the results of the one before to be taken for its own.
template <typename Call>
sbcformer_status guarded_run(sbcformer_context* context, const void* input, const Call& call) {
  if (context != nullptr) sbcformer::Internals::forget_results(context->context);
  return guarded({context, input}, call);
}

void hand_over(std::span<const float> from, const float** values, size_t* count) {
  *values = from.data();
  *count = from.size();
}

}  // namespace

const char* sbcformer_version() {
  return sbcformer::version();
}

int sbcformer_abi_version() {
  return SBCFORMER_ABI_VERSION;
}

const char* sbcformer_last_error() {
  return last_error.data();
}

sbcformer_status sbcformer_model_load(const char* file, const char* target, const char* precision,
                                      const char* profile, sbcformer_model** model) {
  if (model != nullptr) *model = nullptr;
  return guarded({model}, [&] {
    *model = new sbcformer_model{sbcformer::Model::load(
        file != nullptr ? file : sbcformer::default_model_file(),
        target != nullptr ? target : "auto",
        sbcformer::precision_named(precision != nullptr ? precision : "fp32"),
        profile != nullptr ? profile : "")};
  });
}

void sbcformer_model_free(sbcformer_model* model) {
  delete model;
}

size_t sbcformer_model_classes(const sbcformer_model* model) {
  return model != nullptr ? model->shared->labels().size() : 0;
}

const char* sbcformer_model_label(const sbcformer_model* model, size_t index) {
  return index < sbcformer_model_classes(model) ? model->shared->labels()[index].c_str() : nullptr;
}

const char* sbcformer_model_variant(const sbcformer_model* model) {
  return model != nullptr ? model->variant.c_str() : nullptr;
}

const char* sbcformer_model_target(const sbcformer_model* model) {
  return model != nullptr ? model->target.c_str() : nullptr;
}

const char* sbcformer_model_warning(const sbcformer_model* model) {
  if (model == nullptr || model->shared->profile_warning().empty()) return nullptr;
  return model->shared->profile_warning().c_str();
}

sbcformer_status sbcformer_context_create(const sbcformer_model* model, int threads,
                                          sbcformer_context** context) {
  if (context != nullptr) *context = nullptr;
  return guarded({model, context}, [&] {
    *context = new sbcformer_context{model->shared, sbcformer::Context(model->shared, threads)};
  });
}

void sbcformer_context_free(sbcformer_context* context) {
  delete context;
}

sbcformer_status sbcformer_context_keep_stage_maps(sbcformer_context* context, int keep) {
  return guarded({context}, [&] { context->context.keep_stage_maps(keep != 0); });
}

sbcformer_status sbcformer_run_file(sbcformer_context* context, const char* file) {
  return guarded_run(context, file, [&] { context->context.run_file(file); });
}

sbcformer_status sbcformer_run_encoded(sbcformer_context* context, const void* bytes, size_t size) {
  return guarded_run(context, bytes, [&] {
    context->context.run_encoded({static_cast<const std::uint8_t*>(bytes), size});
  });
}

sbcformer_status sbcformer_run_pixels(sbcformer_context* context, const void* pixels, int width,
                                      int height, ptrdiff_t stride, int format) {
  return guarded_run(context, pixels, [&] {
    context->context.run_pixels(
        {static_cast<const std::uint8_t*>(pixels), width, height, stride, PixelFormat{format}});
  });
}

sbcformer_status sbcformer_run_tensor(sbcformer_context* context, const float* values,
                                      size_t count) {
  return guarded_run(context, values, [&] { context->context.run({values, count}); });
}

sbcformer_status sbcformer_result_top(const sbcformer_context* context, sbcformer_guess* guesses,
                                      size_t capacity, size_t* count) {
  if (count != nullptr) *count = 0;
  return guarded({context, guesses, count}, [&] {
    for (const auto& [index, probability] : context->context.top(capacity)) {
      guesses[(*count)++] = {index, context->model->labels()[index].c_str(), probability};
    }
  });
}

sbcformer_status sbcformer_result_unknown(sbcformer_context* context, int* unknown) {
  return guarded({context, unknown}, [&] { *unknown = context->context.unknown() ? 1 : 0; });
}

sbcformer_status sbcformer_result_logits(const sbcformer_context* context, const float** values,
                                         size_t* count) {
  return guarded({context, values, count},
                 [&] { hand_over(context->context.logits(), values, count); });
}

sbcformer_status sbcformer_result_embedding(sbcformer_context* context, const float** values,
                                            size_t* count) {
  return guarded({context, values, count},
                 [&] { hand_over(context->context.embedding(), values, count); });
}

sbcformer_status sbcformer_result_stage_map(const sbcformer_context* context, int stage,
                                            const float** values, int* side, int* channels) {
  return guarded({context, values, side, channels}, [&] {
    const sbcformer::StageMap map = context->context.stage_map(stage);
    *values = map.values.data();
    *side = map.side;
    *channels = map.channels;
  });
}
