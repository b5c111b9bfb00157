#pragma once

#include <vector>

#include "runtime/surrogate/kernel.hpp"
#include "runtime/surrogate/trend.hpp"
#include "runtime/surrogate/warp.hpp"
#include "runtime/surrogate/whitener.hpp"
#include "runtime/surrogate/workspace.hpp"

namespace fieldcast {

struct Moments {
  double mean = 0;
  double variance = 0;
};

/// Takes a point of the unit box to a kernel's coordinates.
struct InputMap {
  std::vector<Warp> warps;
  /// A row for each coordinate, a column for each warped input: inverse length scales on the
  /// diagonal, and below them any oblique directions.
  std::vector<double> axes;

  [[nodiscard]] std::size_t inputs() const { return warps.size(); }
  [[nodiscard]] std::size_t coordinates() const { return axes.size() / inputs(); }

  /// Sets `work.warped` and `work.coordinates`.
  void apply(const double* unit, Workspace& work) const;
  /// Adds `factor` times the slopes in `work`, by coordinates and by warped inputs, to `slopes`.
  void pull_back(const double* unit, const Workspace& work, double factor, double* slopes) const;
};

/// Takes the value of a process back from its warped scale.
struct OutputMap {
  Warp unwarp;
  double noise = 0;  ///< The noise's sd on the warped scale. Averaging over it unbiases the mean.

  [[nodiscard]] double mean(double latent) const;
  [[nodiscard]] double slope(double latent) const;
  [[nodiscard]] Moments moments(const Moments& latent) const;
};

/// A Gaussian process conditioned on data. Without centres it is a polynomial regression.
struct GaussianProcess {
  InputMap input;
  OutputMap output;
  Kernel kernel;
  Rows centres;
  AlignedVector weights;  ///< Padded with zeros.
  PolynomialTrend trend;
  std::vector<double> coefficients;
  double variance = 0;
  double nugget = 0;  ///< The noise variance, as a share of `variance`.
  Whitener whitener;  ///< Empty if only the mean is needed.

  [[nodiscard]] Extents extents() const;

  /// Fills `features` and returns the mean on the warped scale.
  double latent(const double* unit, double* features, Workspace& work) const;
  [[nodiscard]] double mean(const double* unit, Workspace& work) const;
  /// Evaluates the first `count` points of `work.units`.
  void moments(std::size_t count, Workspace& work, Moments* results) const;
  /// Adds `factor` times the mean's gradient to `slopes`.
  void add_gradient(const double* unit, double factor, Workspace& work, double* slopes) const;
};

}  // namespace fieldcast
