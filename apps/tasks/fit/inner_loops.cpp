#include "apps/tasks/fit/inner_loops.h"

#include "runtime/kernels/instruction_sets.h"
#include "runtime/kernels/kernel_call.h"

namespace sbcformer::tasks {
namespace {

using Eigen::MatrixXf;

int whole(Eigen::Index count, int unit) {
  return static_cast<int>(count) / unit * unit;
}

// Eigen's fast product wants to know which of the strides is one.
void add_by_eigen(const Eigen::Ref<const MatrixXf>& left, const MatrixView& right,
                  Eigen::Ref<MatrixXf> sums) {
  using Columns = Eigen::Map<const MatrixXf, 0, Eigen::OuterStride<>>;
  if (right.rowStride() == 1) {
    sums.noalias() += left * Columns(right.data(), right.rows(), right.cols(), right.colStride());
  } else {
    sums.noalias() +=
        left * Columns(right.data(), right.cols(), right.rows(), right.rowStride()).transpose();
  }
}

}  // namespace

void add_product(const MatrixXf& left, const MatrixView& right, MatrixXf& sums) {
  static const Kernel* const kKernel = find_kernel(best_cpu_kernels(), "add_product");
  const int height = static_cast<int>(sums.rows());
  const int terms = static_cast<int>(left.cols());
  const int rows = kKernel != nullptr ? whole(height, kKernel->panel) : 0;
  const int columns = rows > 0 && terms > 0 ? whole(sums.cols(), kKernel->tile_pixels) : 0;
  if (columns == 0) return add_by_eigen(left, right, sums);

  KernelCall call(*kKernel);
  call.add(left.data(), {{0, rows, 1}, {0, terms, height}});
  call.add(right.data(), {{0, terms, static_cast<int>(right.rowStride())},
                          {0, columns, static_cast<int>(right.colStride())}});
  for (int twice = 0; twice < 2; ++twice)
    call.add(sums.data(), {{0, rows, 1}, {0, columns, height}});
  call.run_alone((terms + 8) * kKernel->panel * sizeof(float));

  const Eigen::Index below = height - rows;
  const Eigen::Index beside = sums.cols() - columns;
  add_by_eigen(left.bottomRows(below), right, sums.bottomRows(below));
  add_by_eigen(left.topRows(rows), right.rightCols(beside), sums.topRightCorner(rows, beside));
}

MatrixXf product(const MatrixXf& left, const MatrixView& right) {
  MatrixXf sums = MatrixXf::Zero(left.rows(), right.cols());
  add_product(left, right, sums);
  return sums;
}

void exponentiate(Eigen::Ref<Eigen::ArrayXf> values) {
  // Lower powers would lead to subnormal numbers, which are slow.
  static constexpr float kLowestPower = -30;
  static const Kernel* const kKernel = find_kernel(best_cpu_kernels(), "exponentiate");
  const int count = kKernel != nullptr ? whole(values.size(), kKernel->panel) : 0;
  if (count > 0) {
    KernelCall call(*kKernel);
    call.add(values.data(), {{0, count, 1}});
    call.add(&kLowestPower, {});
    call.add(values.data(), {{0, count, 1}});
    call.run_alone();
  }
  auto rest = values.tail(values.size() - count);
  rest = rest.max(kLowestPower).exp();
}

}  // namespace sbcformer::tasks
