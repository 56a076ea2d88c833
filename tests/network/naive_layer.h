// Any layer, one output at a time, in double precision and from the unfolded tensors.
#pragma once

#include <map>

#include "runtime/network/program.h"

namespace sbcformer {

double gelu(double value);
// What int8 takes instead.
double coarse_gelu(double value);

class NaiveLayer {
 public:
  // The values of each map computed so far: height, width, channel.
  using Maps = std::map<MapId, std::vector<float>>;

  NaiveLayer(const Program& program, const Layer& layer, const TensorSource& tensors,
             const Maps& maps)
      : program_(program), layer_(layer), tensors_(tensors), maps_(maps) {}

  double at(int channel, int pixel);

 private:
  double tensor(const std::string& name, int index);
  [[nodiscard]] double input(int channel, int pixel, int which = 0) const;
  double finish(const Folding& folding, int channel, double sum);
  double dense(int channel, int pixel);
  template <typename Source>
  double window(const Folding& folding, int channel, int pixel, int stride, Source source);
  double attend(int channel, int pixel);
  [[nodiscard]] double pool(int channel, int pixel) const;
  double upsample(int channel, int pixel);
  double embed(int channel);

  const Program& program_;
  const Layer& layer_;
  const TensorSource& tensors_;
  const Maps& maps_;
};

}  // namespace sbcformer
