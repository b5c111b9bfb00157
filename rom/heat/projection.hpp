#pragma once

#include "fem/heat/monitors.hpp"
#include "rom/heat/aggregation.hpp"
#include "rom/heat/input_fit.hpp"

namespace fieldcast::rom {

/// The structure of a reduced heat model that is the same at all inputs. See
/// runtime/heat/network.hpp.
struct NetworkLayout {
  static constexpr int pieces = 512;

  /// `nominal` is the problem at the nominal inputs.
  NetworkLayout(const fem::heat::Problem& nominal, std::span<const Input> inputs,
                Aggregation aggregates, fem::heat::Range range);

  struct Levels {
    int lowest;
    int count;
  };

  Aggregation aggregation;
  fem::heat::Range temperatures;
  std::vector<double> conductivities;  ///< The weight of each material in the shape functions.
  std::vector<int> table_of;  ///< Each aggregate's table. The pure materials' tables come first.
  int table_count;
  std::vector<int> fixed;
  int load_terms = 2;
  std::vector<Levels> levels;  ///< The range of skin-depth levels of each inductor.
};

/// Projects a problem on the aggregates, to give the arrays of a HeatNetwork at its inputs.
class Projection {
 public:
  explicit Projection(NetworkLayout layout) : layout_(std::move(layout)) {}

  [[nodiscard]] const NetworkLayout& layout() const { return layout_; }
  /// The result of aggregate_shapes(), cached for the problem's body.
  [[nodiscard]] const Eigen::MatrixXd& shapes(const fem::heat::Problem& problem);

  [[nodiscard]] NamedArrays network(fem::heat::Problem& problem);
  /// The loads of the given entries of Description::terms, in watts, as in HeatNetwork::loads.
  [[nodiscard]] std::vector<double> loads(const fem::heat::Problem& problem,
                                          std::span<const int> terms);

 private:
  void add_conduction(const fem::heat::Problem& problem, NamedArrays& arrays) const;
  void add_tables(const fem::heat::Problem& problem, NamedArrays& arrays) const;
  void add_temperatures(fem::heat::Problem& problem, NamedArrays& arrays) const;
  void add_coils(fem::heat::Problem& problem, std::size_t index, NamedArrays& arrays) const;
  [[nodiscard]] Eigen::MatrixXd gather(const Eigen::MatrixXd& nodal, bool responsive) const;

  NetworkLayout layout_;
  // Cached for the latest body.
  std::shared_ptr<const fem::heat::MeshedBody> body_;
  std::optional<CrossSection> section_;
  Eigen::MatrixXd shapes_;
  Eigen::MatrixXd volumes_;  ///< For each aggregate and material.
  std::vector<Eigen::MatrixXd> conduction_;
  std::vector<double> decay_;
};

}  // namespace fieldcast::rom
