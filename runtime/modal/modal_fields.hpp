#pragma once

#include <array>

#include "core/grid.hpp"
#include "runtime/fields.hpp"
#include "runtime/modal/modal_distribution.hpp"

namespace fieldcast {

/// The displacements and stresses of a modal artifact's shapes, at every node. The artifact must
/// outlive this.
class ModalFields {
 public:
  /// Throws InputError if the artifact is damaged, or was built without its fields.
  explicit ModalFields(const Artifact& artifact);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] std::size_t nodes() const { return grid_.points.size() / 3; }

  /// A node has several stress points where a section has several fibres, or where members or
  /// materials meet. The first are numbered as their nodes, and these are the nodes of the rest.
  [[nodiscard]] const std::vector<std::size_t>& further_nodes() const { return further_nodes_; }
  [[nodiscard]] std::size_t stress_points() const { return nodes() + further_nodes_.size(); }

  /// "displacement", "stress" and "von_mises" at those modal positions. A node has the stress of
  /// its worst point.
  [[nodiscard]] std::vector<Field> at(std::span<const double> positions) const;
  /// "displacement_sd" and "von_mises_sd": the root-mean-square length of each node's error.
  [[nodiscard]] std::vector<Field> spreads(const ModalDistribution& distribution) const;

  /// The square matrix whose quadratic form in the modal positions is the mean over the nodes of
  /// von Mises' stress squared.
  [[nodiscard]] std::vector<double> stress_metric() const;

  /// A node of the surface that could take a gauge.
  struct Site {
    std::size_t node = 0;
    std::array<double, 3> position{};
    std::array<double, 3> normal{};
    double modulus = 0;
    double poisson = 0;
  };
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }

  /// What a gauge along a unit `direction` there reads in each mode.
  void strain_row(const Site& site, const std::array<double, 3>& direction,
                  std::span<double> row) const;
  void displacement_row(const Site& site, std::size_t axis, std::span<double> row) const;

 private:
  Grid grid_;
  std::size_t shapes_ = 0;
  std::span<const double> displacements_;
  std::span<const double> stresses_;
  std::vector<std::size_t> further_nodes_;
  std::vector<Site> sites_;
};

/// Copies each further stress point's stress, and its `sd` unless that is empty, over its node's if
/// its von Mises stress is greater.
void keep_worst_stresses(std::span<const std::size_t> further_nodes, std::span<double> stresses,
                         std::span<double> sd);

/// The displacement and stress of a modal artifact. Throws InputError if it holds no fields.
[[nodiscard]] std::unique_ptr<FieldReader> make_modal_field_reader(const Artifact& artifact);

}  // namespace fieldcast
