#pragma once

#include "fem/heat/bands.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem::heat {

/// A heat study, read and checked, from which its design points are posed. A point shares what it
/// can with the one before. Its calls are collective.
class ProblemFactory {
 public:
  ProblemFactory(const Study& study, MPI_Comm comm);

  /// `meshed` is the geometry's mesh at these inputs.
  [[nodiscard]] std::unique_ptr<Problem> pose(const std::vector<double>& inputs,
                                              const Meshed& meshed);

  /// The bands of a run that has ended. Throws what a run may throw.
  [[nodiscard]] std::vector<Band> errors(const Problem& problem, const RunHistory& history,
                                         Fidelity fidelity);

  [[nodiscard]] bool points_share_a_body() const {
    return !geometry.has_shape_inputs() && !matrices_use_inputs_;
  }
  [[nodiscard]] std::vector<Output> outputs() const;
  [[nodiscard]] Json provenance() const;
  [[nodiscard]] Effects effects(std::size_t input) const;

  const Description description;
  const std::vector<Gauge> gauges;
  Geometry geometry;         ///< Refined for the gauges, if the study leaves that to the model.
  const double temperature;  ///< One that the body is likely to have somewhere.

 private:
  /// What the last round of refinement found, which a run at the nominal inputs need not repeat.
  struct Examined {
    std::vector<double> inputs;
    std::shared_ptr<const Mesh> mesh;
    Estimator::Findings findings;
  };

  [[nodiscard]] Estimator estimator() const { return {gauges, temperature, geometry.tolerance()}; }
  [[nodiscard]] std::shared_ptr<const Body> body_of(std::span<const double> inputs,
                                                    const Meshed& meshed, MPI_Comm comm) const;
  [[nodiscard]] std::unique_ptr<Problem> pose_on(const std::vector<double>& inputs,
                                                 std::shared_ptr<const Body> body);
  [[nodiscard]] std::shared_ptr<const MaterialCurves> curves_of(std::size_t m, const Body& body,
                                                                std::span<const double> inputs);
  [[nodiscard]] Json summary() const;
  void refine(std::span<const Input> inputs);
  /// Nothing unless the geometry has two meshes that are coarser in every direction.
  [[nodiscard]] std::optional<std::vector<Band>> errors_from_coarser(const Problem& problem,
                                                                     const RunHistory& history,
                                                                     Fidelity fidelity);

  MPI_Comm comm_;
  std::vector<Input> inputs_;
  bool matrices_use_inputs_ = false;
  std::shared_ptr<const Body> body_;
  std::vector<std::shared_ptr<const MaterialCurves>> curves_;
  std::optional<Examined> examined_;
};

}  // namespace fieldcast::fem::heat
