#pragma once

#include "fem/heat/bands.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem::heat {

/// Reads and checks a heat study, and builds the Problem of each design point. Consecutive points
/// share matrices and material curves where they can. Its calls are collective.
class ProblemFactory {
 public:
  ProblemFactory(const Study& study, MPI_Comm comm);

  /// `meshed` is the geometry's mesh at these inputs.
  [[nodiscard]] std::unique_ptr<Problem> pose(const std::vector<double>& inputs,
                                              const MeshInstance& meshed);

  /// The error bands of a finished run. Throws what a run may throw.
  [[nodiscard]] std::vector<Band> errors(const Problem& problem, const RunHistory& history,
                                         Fidelity fidelity);

  [[nodiscard]] bool points_share_a_body() const {
    return !geometry.has_shape_inputs() && !matrices_use_inputs_;
  }
  [[nodiscard]] std::vector<Output> outputs() const;
  [[nodiscard]] Json provenance() const;
  [[nodiscard]] Effects effects(std::size_t input) const;

  const Description description;
  const std::vector<Monitor> monitors;
  Geometry geometry;         ///< Refined for the monitors, if the study leaves that to the model.
  const double temperature;  ///< A typical temperature of the body.

 private:
  /// What the last round of refinement found, which a run at the nominal inputs need not repeat.
  struct Examined {
    std::vector<double> inputs;
    std::shared_ptr<const Mesh> mesh;
    OutputErrorEstimator::CheckRuns findings;
  };

  [[nodiscard]] OutputErrorEstimator estimator() const {
    return {monitors, temperature, geometry.tolerance()};
  }
  [[nodiscard]] std::shared_ptr<const MeshedBody> body_of(std::span<const double> inputs,
                                                          const MeshInstance& meshed,
                                                          MPI_Comm comm) const;
  [[nodiscard]] std::unique_ptr<Problem> pose_on(const std::vector<double>& inputs,
                                                 std::shared_ptr<const MeshedBody> body);
  [[nodiscard]] std::shared_ptr<const MaterialCurves> curves_of(std::size_t m,
                                                                const MeshedBody& body,
                                                                std::span<const double> inputs);
  [[nodiscard]] Json summary() const;
  void refine(std::span<const Input> inputs);
  /// Error bands from two coarser meshes, if the geometry has two that are coarser in every
  /// direction.
  [[nodiscard]] std::optional<std::vector<Band>> errors_from_coarser(const Problem& problem,
                                                                     const RunHistory& history,
                                                                     Fidelity fidelity);

  MPI_Comm comm_;
  std::vector<Input> inputs_;
  bool matrices_use_inputs_ = false;
  std::shared_ptr<const MeshedBody> body_;
  std::vector<std::shared_ptr<const MaterialCurves>> curves_;
  std::optional<Examined> examined_;
};

}  // namespace fieldcast::fem::heat
