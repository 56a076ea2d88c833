// What the classes that `fit` was taught look like, to tell a photo that is of none of them.
//
// A photo is described mostly by what the backbone's first head takes it for, among its many
// classes, and partly by its embedding. That sets far more strangers aside than the embedding
// alone.
#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <string_view>

namespace sbcformer {

struct Taught {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  // They keep the text well within a header's limit.
  static constexpr Eigen::Index kMostRows = 2000;

  Rows first_head;  // A row of weights for each of its classes, if any.
  Eigen::VectorXf first_bias;
  Rows centres;         // A description for each taught class.
  float threshold = 0;  // The least nearness of a photo that is known. Zero if none was set.

  // Of length one.
  [[nodiscard]] Eigen::VectorXf description(std::span<const float> embedding) const;
  [[nodiscard]] float nearness(std::span<const float> embedding) const;

  // As in the model's metadata; docs/models.md has the layout. Its length depends only on the
  // sizes.
  [[nodiscard]] std::string text() const;
  // Throws Error.
  static Taught from_text(std::string_view text, int embedding_size);
};

}  // namespace sbcformer
