// Names what a photo shows:  classify_cpp PHOTO
#include <cstdio>
#include <sbcformer/sbcformer.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s PHOTO\n", argv[0]);
    return 2;
  }
  const auto model = sbcformer::Model::load();
  sbcformer::Context context(model);
  context.run_file(argv[1]);
  for (const sbcformer::Guess& guess : context.top(3)) {
    std::printf("%5.1f%%  %s\n", 100 * guess.probability, model->labels()[guess.index].c_str());
  }
} catch (const sbcformer::Exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
  return 1;
}
