/* Calls POOL, the generated kernel that averages 2x2 pixels, with no other part of sbcformer. */
#include KERNEL_HEADER
#include <stdio.h>

enum { kChannels = 64, kSide = 14 };

static halide_buffer_t describe(float* values, int side, halide_dimension_t* shape) {
  shape[0] = (halide_dimension_t){.extent = kChannels, .stride = 1};
  shape[1] = (halide_dimension_t){.extent = side, .stride = kChannels};
  shape[2] = (halide_dimension_t){.extent = side, .stride = kChannels * side};
  return (halide_buffer_t){
      .host = (uint8_t*)values, .type = {halide_type_float, 32, 1}, .dimensions = 3, .dim = shape};
}

int main(void) {
  static _Alignas(64) float grid[kSide * kSide][kChannels];
  static _Alignas(64) float means[kSide * kSide / 4][kChannels];
  for (int pixel = 0; pixel < kSide * kSide; ++pixel) grid[pixel][kChannels - 1] = (float)pixel;

  halide_dimension_t shapes[2][3];
  halide_buffer_t input = describe(grid[0], kSide, shapes[0]);
  halide_buffer_t output = describe(means[0], kSide / 2, shapes[1]);
  if (POOL(NULL, &input, &output) != 0) return 1;
  for (int pixel = 0; pixel < kSide * kSide / 4; ++pixel)
    printf("%g\n", means[pixel][kChannels - 1]);
  return 0;
}
