#include "surrogate/pod.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "surrogate/dense.hpp"

namespace fieldcast {
namespace {

/// Truncation cannot be undone, so spare modes are carried beyond those wanted.
constexpr std::size_t spare_modes = 12;
constexpr std::size_t snapshots_at_once = 16;

}  // namespace

void StreamedPod::add(std::span<const double> snapshot) {
  if (columns_.size() == columns_.capacity())
    columns_.reserve((strengths_.size() + snapshots_at_once) * size_);
  columns_.insert(columns_.end(), snapshot.begin(), snapshot.end());
  for (const double value : snapshot) energy_ += value * value;
  if (held() == strengths_.size() + snapshots_at_once) compress();
}

void StreamedPod::compress() {
  if (held() == strengths_.size()) return;
  Eigen::Map<dense::Matrix> columns(columns_.data(), size_, held());
  const Eigen::SelfAdjointEigenSolver<dense::Matrix> solver(
      dense::transposed_product(columns, columns));
  const dense::Vector values = solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
  const auto kept = std::min<Eigen::Index>(
      (values.array() > std::max(noise_, 1e-6 * values[0])).count(), most_modes_ + spare_modes);
  const dense::Matrix turn = solver.eigenvectors().rowwise().reverse().leftCols(kept);
  constexpr Eigen::Index rows_at_once = 1024;
  for (Eigen::Index row = 0; row < columns.rows(); row += rows_at_once) {
    auto band = columns.middleRows(row, std::min(rows_at_once, columns.rows() - row));
    band.leftCols(kept) = dense::product(band, turn);
  }
  strengths_.assign(values.data(), values.data() + kept);
  columns_.resize(kept * size_);
}

StreamedPod::Basis StreamedPod::basis() {
  compress();
  const auto count = std::min(most_modes_, strengths_.size());
  Basis basis{{columns_.begin(), columns_.begin() + count * size_},
              {strengths_.begin(), strengths_.begin() + count},
              energy_};
  // The method of snapshots loses half the digits, so orthonormalise the modes again.
  Eigen::Map<dense::Matrix> modes(basis.modes.data(), size_, count);
  for (Eigen::Index k = 0; k < modes.cols(); ++k) {
    for (Eigen::Index j = 0; j < k; ++j)
      modes.col(k) -= modes.col(j).dot(modes.col(k)) * modes.col(j);
    modes.col(k).normalize();
  }
  return basis;
}

}  // namespace fieldcast
