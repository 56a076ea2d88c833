/* Names what a photo shows:  classify_c PHOTO */
#include <sbcformer/sbcformer.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s PHOTO\n", argv[0]);
    return 2;
  }
  sbcformer_model* model = NULL;
  sbcformer_context* context = NULL;
  sbcformer_guess guesses[3];
  size_t count = 0;

  /* Each NULL takes a default: the model, the target, the precision and the tuning profile. */
  sbcformer_status status = sbcformer_model_load(NULL, NULL, NULL, NULL, &model);
  if (status == SBCFORMER_OK) status = sbcformer_context_create(model, 0, &context);
  if (status == SBCFORMER_OK) status = sbcformer_run_file(context, argv[1]);
  if (status == SBCFORMER_OK) status = sbcformer_result_top(context, guesses, 3, &count);
  if (status != SBCFORMER_OK) fprintf(stderr, "%s: %s\n", argv[1], sbcformer_last_error());

  for (size_t i = 0; i < count; ++i) {
    printf("%5.1f%%  %s\n", 100 * guesses[i].probability, guesses[i].label);
  }
  sbcformer_context_free(context);
  sbcformer_model_free(model);
  return status == SBCFORMER_OK ? 0 : 1;
}
