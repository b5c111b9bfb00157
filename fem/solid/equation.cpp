#include "fem/solid/equation.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <map>
#include <unordered_map>

namespace fieldcast::fem {
namespace {

/// A linear combination of DOFs, by their numbers.
using Combination = std::map<int, double>;
/// The number of the "DOF" whose value is one, and so carries the given motion.
constexpr int given_motion = -1;
/// Coefficients below this share of an equation's largest are rounding.
constexpr double negligible_share = 1e-12;

class EquationSolver {
 public:
  EquationSolver(const BlockMatrix& to_slots, std::span<const double> scales, const Vectors& motion)
      : to_slots_(to_slots), scales_(scales), motion_(motion) {}

  void add(const Equation& equation) {
    if (equation.terms.empty()) return;
    Combination sum;
    double whole = 0;
    for (const auto& term : equation.terms) {
      const int slot = term.slot;
      const Point& coefficient = term.coefficient;
      if (motion_.size() > 0 && !equation.support)
        sum[given_motion] += coefficient.dot(motion_.block<3, 1>(3 * slot, 0));
      to_slots_.for_each(slot, [&](int block, const Block& map) {
        const Point own = map.transpose() * coefficient;
        whole = std::max(whole, map.norm() * coefficient.norm() / scales_[block]);
        for (int i = 0; i < 3; ++i)
          if (own[i] != 0) add_dof(3 * block + i, own[i], sum);
      });
    }
    const auto size = [&](const Combination::value_type& term) {
      return term.first == given_motion ? 0 : std::abs(term.second) / scales_[term.first / 3];
    };
    std::erase_if(sum, [&](const auto& term) {
      return term.first != given_motion && size(term) <= negligible_share * whole;
    });
    const auto largest = std::ranges::max_element(sum, {}, size);
    if (largest == sum.end() || size(*largest) <= equation.slack * whole) return;

    const auto preferred = to_slots_.pattern[equation.terms[0].slot];
    const auto [dof, pivot] = *std::ranges::max_element(sum, {}, [&](const auto& term) {
      return size(term) * (std::ranges::count(preferred, term.first / 3) > 0 ? 100 : 1);
    });
    sum.erase(dof);
    for (auto& term : sum) term.second /= -pivot;
    solved_[dof] = std::move(sum);
  }

  SolvedEquations result() {
    const auto blocks = static_cast<int>(scales_.size());
    SolvedEquations solved{{}, Vectors::Zero(3 * blocks, 1)};
    RowBuilder row(blocks);
    for (int dof = 0; dof < 3 * blocks; ++dof) {
      Combination value;
      add_dof(dof, 1, value);
      for (const auto& [other, factor] : value) {
        if (other == given_motion) {
          solved.correction(dof, 0) = factor;
          continue;
        }
        row.add(other / 3, factor * Point::Unit(dof % 3) * Point::Unit(other % 3).transpose());
      }
      if (dof % 3 == 2) row.end_row(solved.all_of_remaining);
    }
    return solved;
  }

 private:
  /// Adds `factor` times a DOF to `sum`, in terms of the DOFs that remain.
  void add_dof(int dof, double factor, Combination& sum) {
    const auto found = solved_.find(dof);
    if (found == solved_.end()) {
      sum[dof] += factor;
      return;
    }
    auto& value = found->second;
    if (std::ranges::any_of(value,
                            [&](const auto& term) { return solved_.contains(term.first); })) {
      Combination fresh;
      for (const auto& [other, weight] : value) add_dof(other, weight, fresh);
      value = std::move(fresh);
    }
    for (const auto& [other, weight] : value) sum[other] += factor * weight;
  }

  const BlockMatrix& to_slots_;
  std::span<const double> scales_;
  const Vectors& motion_;
  std::unordered_map<int, Combination> solved_;
};

}  // namespace

SolvedEquations solve_equations(std::span<const Equation> equations, const BlockMatrix& to_slots,
                                std::span<const double> scales, const Vectors& motion) {
  EquationSolver solver(to_slots, scales, motion);
  for (const auto& equation : equations) solver.add(equation);
  return solver.result();
}

Eigen::VectorXd multipliers_of(std::span<const Equation> equations, const BlockMatrix& to_slots,
                               int blocks, const Vectors& forces) {
  std::vector<Eigen::Triplet<double>> entries;
  for (int e = 0; e < std::ssize(equations); ++e)
    for (const auto& term : equations[e].terms)
      to_slots.for_each(term.slot, [&](int block, const Block& map) {
        for (int i = 0; i < 3; ++i)
          entries.emplace_back(3 * block + i, e, map.col(i).dot(term.coefficient));
      });
  Eigen::SparseMatrix<double> loads(3 * blocks, std::ssize(equations));
  loads.setFromTriplets(entries.begin(), entries.end());
  const Eigen::VectorXd unbalanced = to_slots.transposed(blocks) * forces;
  // Equations may repeat each other or the supports, so the least squares are damped.
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> solver;
  solver.setShift(1e-20, 1 + 1e-10).compute(loads.transpose() * loads);
  return solver.solve(-(loads.transpose() * unbalanced));
}

}  // namespace fieldcast::fem
