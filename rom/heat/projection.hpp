#pragma once

#include "fem/heat/monitors.hpp"
#include "rom/heat/input_fit.hpp"
#include "rom/heat/slab.hpp"

namespace fieldcast::rom {

/// What all the points of a reduced heat model share. runtime/heat/network.hpp explains its parts.
struct NetworkLayout {
  static constexpr int pieces = 512;

  /// `nominal` is the problem at the nominal inputs.
  NetworkLayout(const fem::heat::Problem& nominal, std::span<const Input> inputs, Partition lumps,
                fem::heat::Range range);

  struct Levels {
    int lowest;
    int count;
  };

  Partition partition;
  fem::heat::Range temperatures;
  std::vector<double> conductivities;  ///< Of the materials, as the shapes weigh them.
  std::vector<int> table_of;           ///< The first tables are those of the pure materials.
  int table_count;
  std::vector<int> held;
  int load_terms = 2;
  std::vector<Levels> levels;  ///< Of each inductor's skin depths.
};

/// Projects a problem on the lumps, to give the arrays of a HeatNetwork at its inputs.
class Projection {
 public:
  explicit Projection(NetworkLayout layout) : layout_(std::move(layout)) {}

  [[nodiscard]] const NetworkLayout& layout() const { return layout_; }
  /// Of lump_shapes().
  [[nodiscard]] const Eigen::MatrixXd& shapes(const fem::heat::Problem& problem);

  [[nodiscard]] Numbers network(fem::heat::Problem& problem);
  /// Watts as HeatNetwork::loads, from these boundaries and sources of Description::terms.
  [[nodiscard]] std::vector<double> loads(const fem::heat::Problem& problem,
                                          std::span<const int> terms);

 private:
  void add_conduction(const fem::heat::Problem& problem, Numbers& numbers) const;
  void add_tables(const fem::heat::Problem& problem, Numbers& numbers) const;
  void add_temperatures(fem::heat::Problem& problem, Numbers& numbers) const;
  void add_coils(fem::heat::Problem& problem, std::size_t index, Numbers& numbers) const;
  [[nodiscard]] Eigen::MatrixXd gather(const Eigen::MatrixXd& nodal, bool responsive) const;

  NetworkLayout layout_;
  // Of the last problem.
  std::shared_ptr<const fem::heat::MeshedBody> body_;
  std::optional<Slab> slab_;
  Eigen::MatrixXd shapes_;
  Eigen::MatrixXd volumes_;  ///< For each lump and material.
  std::vector<Eigen::MatrixXd> conduction_;
  std::vector<double> decay_;
};

}  // namespace fieldcast::rom
