#pragma once

#include "fem/heat/gauges.hpp"
#include "fem/heat/problem.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem::heat {

/// A heat study, read and checked, from which its design points are posed. A point shares what it
/// can with the one before. Its calls are collective.
class Workbench {
 public:
  Workbench(const Study& study, MPI_Comm comm);

  /// `meshed` is the geometry's mesh at these inputs.
  [[nodiscard]] std::unique_ptr<Problem> pose(const std::vector<double>& inputs,
                                              const Meshed& meshed);

  [[nodiscard]] bool points_share_a_body() const {
    return !geometry.has_shape_inputs() && !matrices_use_inputs_;
  }
  [[nodiscard]] std::vector<Output> outputs() const;
  [[nodiscard]] Json provenance() const;

  const Description description;
  const std::vector<Gauge> gauges;
  const Geometry geometry;
  const double temperature;  ///< One that the body is likely to have somewhere.

 private:
  [[nodiscard]] std::shared_ptr<const Matter> matter_of(std::size_t m,
                                                        std::span<const double> inputs);

  MPI_Comm comm_;
  bool matrices_use_inputs_ = false;
  std::shared_ptr<const Body> body_;
  std::vector<std::shared_ptr<const Matter>> matter_;
};

}  // namespace fieldcast::fem::heat
