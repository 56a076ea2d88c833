/* The C interface of sbcformer, for C99 and later.
 *
 * A function that can fail returns a status, and sbcformer_last_error() then says why. No exception
 * leaves the library, and it never prints or aborts. */
#ifndef SBCFORMER_SBCFORMER_H
#define SBCFORMER_SBCFORMER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The number in libsbcformer.so.N. While it stays the same, functions are only added. */
#define SBCFORMER_ABI_VERSION 0
/* The floats of a normalised crop: 224 x 224 x 3. */
#define SBCFORMER_TENSOR_SIZE 150528

typedef enum sbcformer_status {
  SBCFORMER_OK = 0,
  SBCFORMER_FAILED = 1,       /* A bad file, image, tensor or setting, or a failed device. */
  SBCFORMER_NULL_ARGUMENT = 2 /* A mistake in the calling program. */
} sbcformer_status;

/* The bytes of a pixel, in their order in memory. An X is ignored. */
enum {
  SBCFORMER_RGB = 0,
  SBCFORMER_BGR = 1,
  SBCFORMER_RGBX = 2,
  SBCFORMER_BGRX = 3,
  SBCFORMER_GREY = 4
};

/* Immutable, so threads can share it. */
typedef struct sbcformer_model sbcformer_model;
/* One thread at a time may use it. On a CPU it goes on working in a forked child. */
typedef struct sbcformer_context sbcformer_context;

typedef struct sbcformer_guess {
  size_t index;
  const char* label; /* Valid while the model or one of its contexts lives. */
  double probability;
} sbcformer_guess;

/* Those of the library that was loaded. The version is such as "0.1.0". */
const char* sbcformer_version(void);
int sbcformer_abi_version(void);

/* Why the calling thread's last failed call failed. Valid until its next failure. */
const char* sbcformer_last_error(void);

/* NULL gives each string's default:
 *   file       $SBCFORMER_MODEL, else what `sbcformer convert --default` installed, else the
 *              starter, a small model of ImageNet's 1000 classes
 *   target     "auto"; or a name that `sbcformer info` lists
 *   precision  "fp32"; or "int8"
 *   profile    $SBCFORMER_PROFILE, else what `sbcformer tune` saved, if any; or a file, or "none"
 * On failure, *model is NULL. */
sbcformer_status sbcformer_model_load(const char* file, const char* target, const char* precision,
                                      const char* profile, sbcformer_model** model);
/* Takes NULL too. The model's contexts go on working. */
void sbcformer_model_free(sbcformer_model* model);

/* These give 0 or NULL for a NULL model or an index out of range. The model owns the strings. */
size_t sbcformer_model_classes(const sbcformer_model* model);
const char* sbcformer_model_label(const sbcformer_model* model, size_t index);
const char* sbcformer_model_variant(const sbcformer_model* model);
const char* sbcformer_model_target(const sbcformer_model* model);
/* Why a tuning profile was ignored, or NULL. */
const char* sbcformer_model_warning(const sbcformer_model* model);

/* Zero threads means every core that the process may use, or fewer if the profile says so.
 * On failure, *context is NULL. */
sbcformer_status sbcformer_context_create(const sbcformer_model* model, int threads,
                                          sbcformer_context** context);
/* Takes NULL too. */
void sbcformer_context_free(sbcformer_context* context);
/* Whether later runs copy the stage maps out. At first they do not. */
sbcformer_status sbcformer_context_keep_stage_maps(sbcformer_context* context, int keep);

sbcformer_status sbcformer_run_file(sbcformer_context* context, const char* file);
sbcformer_status sbcformer_run_encoded(sbcformer_context* context, const void* bytes, size_t size);
/* `pixels` is the top left one. `stride` is the bytes from a row to the one below, or zero for no
 * padding. `format` is SBCFORMER_RGB or one of its kind. */
sbcformer_status sbcformer_run_pixels(sbcformer_context* context, const void* pixels, int width,
                                      int height, ptrdiff_t stride, int format);
/* Takes the normalised crop, SBCFORMER_TENSOR_SIZE floats laid out as height, width, channel. */
sbcformer_status sbcformer_run_tensor(sbcformer_context* context, const float* values,
                                      size_t count);

/* The results of the last run, which fail if it did. The floats stay valid until the next run. */

/* Writes the likeliest classes, at most `capacity`, and how many those are. */
sbcformer_status sbcformer_result_top(const sbcformer_context* context, sbcformer_guess* guesses,
                                      size_t capacity, size_t* count);
/* Writes 1 if the image seems to be of none of the classes, and else 0. */
sbcformer_status sbcformer_result_unknown(sbcformer_context* context, int* unknown);
sbcformer_status sbcformer_result_logits(const sbcformer_context* context, const float** values,
                                         size_t* count);
sbcformer_status sbcformer_result_embedding(sbcformer_context* context, const float** values,
                                            size_t* count);
/* Stage 0, 1 or 2: side x side x channels floats, laid out as height, width, channel. */
sbcformer_status sbcformer_result_stage_map(const sbcformer_context* context, int stage,
                                            const float** values, int* side, int* channels);

#ifdef __cplusplus
}
#endif

#endif
