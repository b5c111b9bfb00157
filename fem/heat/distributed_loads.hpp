#pragma once

#include "fem/heat/load_term.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fem::heat {

/// A `[[model.boundaries]]` entry: a fixed temperature, or any of a flux, convection and radiation.
struct Boundary final : LoadTerm {
  Boundary(const Section& section, const LoadContext& context);

  [[nodiscard]] std::vector<const Law*> laws() const override;
  void add_effects(std::size_t input, Effects& effects) const override;
  [[nodiscard]] std::vector<Point> sample_points(const Mesh& mesh, std::span<const double> inputs,
                                                 int count) const override;
  [[nodiscard]] std::unique_ptr<DiscreteLoad> bind(const MeshedBody& body,
                                                   std::span<const double> inputs) const override;
  [[nodiscard]] std::vector<int> anchored_nodes(const Mesh& mesh,
                                                std::span<const double> inputs) const override;
  [[nodiscard]] std::optional<Supply> nonuniform_supply(
      const Mesh& mesh, std::span<const double> inputs) const override;
  [[nodiscard]] const Law* dirichlet_law() const override {
    return temperature ? &*temperature : nullptr;
  }
  /// The mesh nodes on which it acts, sorted.
  [[nodiscard]] std::vector<int> nodes(const Mesh& mesh, std::span<const double> inputs) const;

  Selection selection;
  std::optional<Law> temperature;
  std::optional<Law> flux;
  std::optional<Law> ambient;
  Law convection;
  std::optional<Law> emissivity;
  double stefan_boltzmann = 5.670374419e-8;  ///< In the study's units.
};

/// A `[[model.sources]]` entry: heat generated throughout a region.
struct VolumeSource final : LoadTerm {
  VolumeSource(const Section& section, const LoadContext& context);

  [[nodiscard]] std::vector<const Law*> laws() const override { return {&strength}; }
  [[nodiscard]] std::vector<Point> sample_points(const Mesh& mesh, std::span<const double> inputs,
                                                 int count) const override;
  [[nodiscard]] std::unique_ptr<DiscreteLoad> bind(const MeshedBody& body,
                                                   std::span<const double> inputs) const override;
  [[nodiscard]] std::vector<int> anchored_nodes(const Mesh& mesh,
                                                std::span<const double> inputs) const override;
  [[nodiscard]] std::optional<Supply> nonuniform_supply(
      const Mesh& mesh, std::span<const double> inputs) const override;

  Region region;
  Law strength;
  bool is_total = false;  ///< Whether `strength` is the region's power, and not a power density.
};

}  // namespace fieldcast::fem::heat
