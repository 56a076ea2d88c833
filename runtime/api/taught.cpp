#include "runtime/api/taught.h"

#include <cmath>
#include <cstdint>
#include <cstring>

#include "runtime/base/base64.h"
#include "runtime/base/error.h"
#include "runtime/checkpoint/safetensors.h"

namespace sbcformer {
namespace {

using Eigen::Index;
using Eigen::VectorXf;
using Codes = Eigen::Matrix<std::int8_t, 1, Eigen::Dynamic>;

struct Sizes {
  std::uint32_t first_classes;
  std::uint32_t classes;
  std::uint32_t embedding;
  float threshold;
};

struct RowStart {
  float scale;
  float bias;
};

void append(std::string& bytes, const void* data, std::size_t size) {
  bytes.append(static_cast<const char*>(data), size);
}

void append_rows(std::string& bytes, const Taught::Rows& rows, const VectorXf& biases) {
  constexpr float kLargestCode = 127;
  for (Index row = 0; row < rows.rows(); ++row) {
    const float largest = rows.row(row).cwiseAbs().maxCoeff();
    const RowStart start{std::max(largest / kLargestCode, 1e-30F), biases[row]};
    const Codes codes = (rows.row(row) / start.scale).array().round().cast<std::int8_t>();
    append(bytes, &start, sizeof(start));
    append(bytes, codes.data(), codes.size());
  }
}

Error damaged() {
  return Error("'{}' in the metadata is damaged, or is another backbone's", kTaughtKey);
}

void take(std::string_view& bytes, void* data, std::size_t size) {
  if (bytes.size() < size) throw damaged();
  std::memcpy(data, bytes.data(), size);
  bytes.remove_prefix(size);
}

// Returns the biases.
VectorXf take_rows(std::string_view& bytes, Taught::Rows& rows) {
  VectorXf biases(rows.rows());
  Codes codes(rows.cols());
  for (Index row = 0; row < rows.rows(); ++row) {
    RowStart start{};
    take(bytes, &start, sizeof(start));
    take(bytes, codes.data(), codes.size());
    rows.row(row) = codes.cast<float>() * start.scale;
    biases[row] = start.bias;
  }
  if (!rows.allFinite() || !biases.allFinite()) throw damaged();
  return biases;
}

}  // namespace

VectorXf Taught::description(std::span<const float> embedding) const {
  constexpr float kTemperature = 1.5F;
  constexpr float kLowestPower =
      -30;  // Lower ones would lead to subnormal numbers, which are slow.
  constexpr float kEmbeddingsWeight = 0.55F;
  const Eigen::Map<const VectorXf> own(embedding.data(), std::ssize(embedding));
  if (first_head.rows() == 0) return own.normalized();
  const Eigen::ArrayXf logits = (first_head * own + first_bias) / kTemperature;
  const VectorXf odds = (logits - logits.maxCoeff()).max(kLowestPower).exp();
  VectorXf both(odds.size() + own.size());
  both << odds.normalized(), kEmbeddingsWeight * own.normalized();
  return both.normalized();
}

float Taught::nearness(std::span<const float> embedding) const {
  return (centres * description(embedding)).maxCoeff();
}

std::string Taught::text() const {
  const auto count = [](Index size) { return static_cast<std::uint32_t>(size); };
  const Sizes sizes{count(first_head.rows()), count(centres.rows()), count(first_head.cols()),
                    threshold};
  std::string bytes;
  append(bytes, &sizes, sizeof(sizes));
  append_rows(bytes, first_head, first_bias);
  append_rows(bytes, centres, VectorXf::Zero(centres.rows()));
  return to_base64(bytes);
}

Taught Taught::from_text(std::string_view text, int embedding_size) {
  const std::string decoded = from_base64(text).value_or("");
  std::string_view bytes = decoded;
  Sizes sizes{};
  take(bytes, &sizes, sizeof(sizes));
  if (std::cmp_greater(std::max(sizes.first_classes, sizes.classes), kMostRows) ||
      sizes.classes == 0 || std::cmp_not_equal(sizes.embedding, embedding_size) ||
      !std::isfinite(sizes.threshold)) {
    throw damaged();
  }
  Taught taught{.first_head = Rows(sizes.first_classes, embedding_size),
                .centres = Rows(sizes.classes, sizes.first_classes + embedding_size),
                .threshold = sizes.threshold};
  taught.first_bias = take_rows(bytes, taught.first_head);
  take_rows(bytes, taught.centres);
  if (!bytes.empty()) throw damaged();
  return taught;
}

}  // namespace sbcformer
