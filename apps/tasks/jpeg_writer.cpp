#include "apps/tasks/jpeg_writer.h"

#include "runtime/image/pixel_view.h"

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>

namespace sbcformer::tasks {

std::string jpeg_of(const Pixels& pixels, int quality) {
  std::string jpeg;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
  };
  stbi_write_jpg_to_func(append, &jpeg, pixels.width, pixels.height, bytes_per_pixel(pixels.format),
                         pixels.data, quality);
  return jpeg;
}

}  // namespace sbcformer::tasks
