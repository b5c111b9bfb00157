#pragma once

#include "core/expression.hpp"
#include "core/json.hpp"
#include "core/section.hpp"
#include "decks/matrix_file.hpp"
#include "fem/algebra/coarse_space.hpp"

namespace fieldcast::fem {

/// The `stiffness` and `mass` of a study, each a sum of exported matrices times formulas. Their
/// rows are matched by node and degree of freedom, and packed in blocks of three.
class MatrixTerms {
 public:
  MatrixTerms(const Section& model, std::span<const Input> inputs);

  [[nodiscard]] int unknowns() const { return static_cast<int>(dofs_.size()); }
  [[nodiscard]] int blocks() const { return pattern_.rows(); }
  [[nodiscard]] bool has_mass() const;
  /// The row that an entry names by `node` and `dof`, or by `row`. It is -1 at a support.
  [[nodiscard]] int row_of(const Section& entry) const;
  [[nodiscard]] std::string name_of(int row) const;

  /// The sum of these multiples of the stiffness and the mass.
  [[nodiscard]] BlockMatrix sum(std::span<const double> inputs, double stiffness,
                                double mass) const;
  /// The energy that the files' rounding may add to each column of `motions`.
  [[nodiscard]] Eigen::VectorXd rounding(std::span<const double> inputs,
                                         const Vectors& motions) const;
  /// What the direct solver needs to order the unknowns.
  [[nodiscard]] CoarseSpace space() const;
  [[nodiscard]] Json digests() const;

 private:
  struct Term {
    struct Entry {
      int row, column;
      double value;
    };
    bool is_mass;
    Expression factor;
    double rounding;
    std::string digest;
    std::vector<Entry> lower;
  };
  void find_pattern();

  std::vector<decks::Dof> dofs_, supported_;  ///< Ascending.
  std::vector<Term> terms_;
  BlockMatrix pattern_;  ///< Its blocks are left out.
};

}  // namespace fieldcast::fem
