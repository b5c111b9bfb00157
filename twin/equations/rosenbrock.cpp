#include "twin/equations/rosenbrock.hpp"

#include <algorithm>
#include <cmath>

#include "twin/equations/dense.hpp"

namespace fieldcast::twin {
namespace {

using RodasRow = std::array<double, 5>;
constexpr double rodas_gamma = 0.25;
constexpr std::array<double, 6> rodas_nodes{0, 0.386, 0.21, 0.63, 1, 1};
constexpr std::array<double, 6> rodas_drifts{0.25, -0.1043, 0.1035, -0.0362, 0, 0};
constexpr std::array<RodasRow, 6> rodas_points{
    {{},
     {1.544},
     {0.9466785280815826, 0.2557011698983284},
     {3.314825187068521, 2.896124015972201, 0.9986419139977817},
     {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
     {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1}}};
constexpr std::array<RodasRow, 6> rodas_couplings{
    {{},
     {-5.6688},
     {-2.430093356833875, -0.2063599157091915},
     {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
     {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
     {8.083246795922522, -7.981132988064893, -31.52159432874371, 16.31930543123136,
      -6.058818238834054}}};
constexpr std::array<RodasRow, 2> rodas_bulges{
    {{10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823,
      1.025137723295662},
     {-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386,
      -6.594389125716872}}};

}  // namespace

std::size_t Rosenbrock::begin(Rates& rates, double t, std::span<const double> y,
                              std::span<const double> slopes, double length) {
  if (size_ != y.size()) {
    size_ = y.size();
    right_.resize(size_);
    inside_ = right_;
    stages_.fill(right_);
  }
  jacobian_ =
      jacobian([&rates, t](auto at, auto values) { rates.rates(t, at, values); }, y, slopes);
  drift_.assign(size_, 0);
  if (!rates.depends_on_time()) return size_;
  const double later = t + std::max(1e-7 * length, 1e-12 * std::abs(t));
  rates.rates(later, y, drift_);
  for (std::size_t i = 0; i < size_; ++i) drift_[i] = (drift_[i] - slopes[i]) / (later - t);
  return size_ + 1;
}

/// Gauss-Jordan elimination. At these sizes a library's set-up costs more than the work.
void Rosenbrock::invert(double shift) {
  const auto width = 2 * size_;
  rows_.assign(size_ * width, 0);
  const auto row = [&](std::size_t i) { return &rows_[i * width]; };
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t j = 0; j < size_; ++j)
      row(i)[j] = (i == j ? shift : 0) - jacobian_[j * size_ + i];
    row(i)[size_ + i] = 1;
  }
  for (std::size_t k = 0; k < size_; ++k) {
    for (std::size_t i = k + 1; i < size_; ++i)
      if (std::abs(row(i)[k]) > std::abs(row(k)[k]))
        std::swap_ranges(row(i), row(i) + width, row(k));
    const double scale = 1 / row(k)[k];
    for (std::size_t j = k; j < width; ++j) row(k)[j] *= scale;
    for (std::size_t i = 0; i < size_; ++i)
      if (const double factor = row(i)[k]; i != k && factor != 0)
        for (std::size_t j = k; j < width; ++j) row(i)[j] -= factor * row(k)[j];
  }
}

void Rosenbrock::attempt(Rates& rates, double t, std::span<const double> y,
                         std::span<const double> slopes, double length, std::span<double> end) {
  const double per_length = 1 / length;
  invert(per_length / rodas_gamma);
#pragma GCC unroll 6
  for (std::size_t k = 0; k < 6; ++k) {
    for (std::size_t i = 0; i < size_; ++i) {
      double point = y[i];
      for (std::size_t j = 0; j < k; ++j) point += rodas_points[k][j] * stages_[j][i];
      end[i] = point;
    }
    if (k > 0) rates.rates(t + rodas_nodes[k] * length, end, right_);
    for (std::size_t i = 0; i < size_; ++i) {
      double extra = rodas_drifts[k] * length * drift_[i];
      for (std::size_t j = 0; j < k; ++j)
        extra += rodas_couplings[k][j] * per_length * stages_[j][i];
      right_[i] = (k > 0 ? right_[i] : slopes[i]) + extra;
    }
    for (std::size_t i = 0; i < size_; ++i) stages_[k][i] = solved(i);
  }
  for (std::size_t i = 0; i < size_; ++i) end[i] += stages_[5][i];
  check_inside(rates, t, y, length, end);
}

double Rosenbrock::solved(std::size_t i) const {
  double sum = 0;
  for (std::size_t j = 0; j < size_; ++j) sum += rows_[(2 * i + 1) * size_ + j] * right_[j];
  return sum;
}

/// A stiff state is right at the end of a step of any length, so that alone would allow steps too
/// long to interpolate. This finds by how much the interpolant misses the equations inside.
void Rosenbrock::check_inside(Rates& rates, double t, std::span<const double> y, double length,
                              std::span<const double> end) {
  constexpr double gone = 0.4;
  for (std::size_t i = 0; i < size_; ++i)
    inside_[i] = y[i] + (gone * (end[i] - y[i]) + bulge(i, gone));
  rates.rates(t + gone * length, inside_, right_);
  for (std::size_t i = 0; i < size_; ++i) {
    double rise = end[i] - y[i];
    for (std::size_t k = 0; k < 5; ++k)
      rise += ((1 - 2 * gone) * rodas_bulges[0][k] + gone * (2 - 3 * gone) * rodas_bulges[1][k]) *
              stages_[k][i];
    right_[i] -= rise / length;
  }
  for (std::size_t i = 0; i < size_; ++i)
    if (const double miss = solved(i); !(std::abs(miss) <= std::abs(stages_[5][i])))
      stages_[5][i] = miss;
}

double Rosenbrock::bulge(std::size_t i, double gone) const {
  double sum = 0;
  for (std::size_t k = 0; k < 5; ++k)
    sum += (rodas_bulges[0][k] + gone * rodas_bulges[1][k]) * stages_[k][i];
  return gone * (1 - gone) * sum;
}

double Rosenbrock::fastest_rate() const {
  double largest = 0;
  for (std::size_t j = 0; j < size_; ++j) {
    double sum = 0;
    for (std::size_t i = 0; i < size_; ++i) sum += std::abs(jacobian_[j * size_ + i]);
    largest = std::max(largest, sum);
  }
  return largest;
}

}  // namespace fieldcast::twin
