#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/algebra/dense.hpp"
#include "fem/algebra/few_masses.hpp"
#include "fem/algebra/lanczos.hpp"
#include "fem/matrices/matrix_terms.hpp"
#include "fem/models.hpp"
#include "fem/session.hpp"
#include "fem/solid/modes/mode_tracking.hpp"

namespace fieldcast::fem {
namespace {

Eigen::VectorXd diagonal_of(const BlockMatrix& matrix) {
  Eigen::VectorXd diagonal(3 * matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row)
    diagonal.segment<3>(3 * row) = matrix.blocks[matrix.position(row, row)].diagonal();
  return diagonal;
}

/// The frequencies and static displacements of exported matrices. Their error bands cover only the
/// rounding of the files.
class MatrixModel final : public Model {
 public:
  explicit MatrixModel(const Study& study)
      : model_(study.root.at("model").section()),
        nominal_(nominal_values(study.inputs)),
        terms_(model_, study.inputs),
        space_(terms_.space()),
        partition_(MPI_COMM_SELF, terms_.blocks()) {
    if (const auto rigid = model_.find("rigid_modes"))
      rigid_ = static_cast<int>(rigid->integer(0, 60));
    for (const auto& entry : model_.sections("loads"))
      loads_.emplace_back(terms_.row_of(entry), Expression(entry.at("force"), study.inputs));
    if (const auto outputs = study.root.find("outputs"))
      for (const auto& [name, setting] : outputs->section().entries())
        read_output(name, setting.section());
    const auto modes = model_.find("modes");
    const int highest = tracked_.empty() ? 0 : std::ranges::max(tracked_) + 1;
    listed_ = modes ? static_cast<int>(modes->integer(std::max(1, highest), most_modes))
              : outputs_.empty() || highest > 0 ? std::max(6, highest)
                                                : 0;
    // A mode is tracked together with its repeated eigenvalues.
    computed_ = std::min(std::max(listed_, highest + 2), terms_.unknowns() - rigid_);
    if (listed_ > 0 && !terms_.has_mass())
      throw InputError(model_.place(),
                       "needs a mass for its modes. Add mass = [{{ file = ... }}].");
    if (listed_ > 0 && computed_ < std::max(1, highest))
      throw InputError(model_.place(), "has only {} unknowns. Ask for fewer modes.",
                       terms_.unknowns());
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_; }
  [[nodiscard]] Json provenance() const override {
    return {{"solver", solver_provenance()}, {"files", terms_.digests()}};
  }

  Result solve(const Request& request) override try {
    if (!request.paraview.empty() || request.fidelity != Fidelity{})
      throw InputError({}, "exported matrices have no mesh to refine and no fields to write.");
    Result result{.outputs = std::vector<double>(outputs_.size()),
                  .unknowns = terms_.unknowns(),
                  .errors = std::vector<Band>(outputs_.size())};
    if (listed_ > 0) vibrate(request.inputs, result);
    if (!gauges_.empty()) deflect(request.inputs, result);
    if (!std::ranges::all_of(result.errors, &Band::ok))
      result.notes.emplace_back("The files have too few digits. Export them in double precision.");
    if (!request.estimate_errors) result.errors.clear();
    return result;
  } catch (const NotPositiveDefinite&) {
    throw WorkError(
        "the stiffness is singular or indefinite. If the structure is free, give the number of its "
        "rigid_modes. Otherwise export it with its supports, in double precision.");
  }

 private:
  static constexpr int most_modes = 500;
  static constexpr double tolerance = 0.01;
  /// An energy is told from zero if it is this many times its rounding.
  static constexpr double clear = 5;

  /// The stiffness plus `shift` times the mass, factorised.
  struct Pencil {
    Pencil(const MatrixModel& model, std::span<const double> inputs, double shift)
        : shift(shift),
          stiffness(model.terms_.sum(inputs, 1, shift), model.partition_),
          mass(stiffness, std::vector<double>(stiffness.rows().blocks.size()),
               model.terms_.sum(inputs, 0, 1), {}),
          solver(stiffness, model.space_, Eigen::MatrixXd(6, 0),
                 {.method = SolverOptions::Method::direct, .tolerance = 1e-10}) {
      // The solver would take an empty row for a support.
      if (int row = 0;
          !(diagonal_of(stiffness.rows()).head(model.terms_.unknowns()).minCoeff(&row) > 0))
        throw WorkError("{} has no stiffness. Check that all the files are from one model.",
                        model.terms_.name_of(row));
    }

    [[nodiscard]] Modes modes(int count) {
      const Vectors none(3 * stiffness.rows().rows(), 0);
      auto found = modes_of_few_masses(solver, mass, none, count);
      if (!found) {
        auto lanczos = lanczos_modes(solver, mass, none, count, solver.options().tolerance);
        found = lanczos.converged
                    ? std::move(lanczos.modes)
                    : lowest_modes(solver, mass, none, count, lanczos.modes.shapes, 1e-8);
      }
      found->eigenvalues.array() -= shift;
      return std::move(*found);
    }

    double shift;
    Operator stiffness;
    Mass mass;
    Solver solver;
  };

  void read_output(const std::string& name, const Section& entry) {
    if (entry.at("quantity").choice({"frequency", "displacement"}) == "frequency") {
      frequencies_.push_back(outputs_.size());
      tracked_.push_back(static_cast<int>(entry.at("mode").integer(1, most_modes)) - 1);
    } else if (rigid_ > 0 || loads_.empty()) {
      throw InputError(entry.place(), "needs model.loads, and a structure without rigid modes.");
    } else {
      gauges_.emplace_back(outputs_.size(), terms_.row_of(entry));
    }
    const auto unit = entry.find("unit");
    outputs_.push_back({name, unit ? unit->text() : entry.find("mode") ? "Hz" : ""});
  }

  /// A shift near the lowest elastic eigenvalue lets a free structure be factorised.
  [[nodiscard]] double find_shift() const {
    if (rigid_ == 0) return 0;
    const double mass = diagonal_of(terms_.sum(nominal_, 0, 1)).sum();
    const double rounded = terms_.rounding(nominal_, Vectors::Ones(3 * terms_.blocks(), 1))[0];
    const double least =
        std::max(30 * rounded, 1e-9 * diagonal_of(terms_.sum(nominal_, 1, 0)).sum()) / mass;
    const auto modes = Pencil(*this, nominal_, least).modes(rigid_ + 1);
    return modes.eigenvalues.size() > 0 ? std::max(least, modes.eigenvalues.maxCoeff() / 4) : least;
  }

  /// The rigid modes, and then at most `count` elastic ones.
  [[nodiscard]] Modes checked_modes(Pencil& pencil, std::span<const double> inputs,
                                    int count) const {
    Modes modes = pencil.modes(rigid_ + count);
    const Eigen::ArrayXd noise =
        clear * terms_.rounding(inputs, modes.shapes).array() + 1e-7 * pencil.shift;
    if (const auto rigid = (modes.eigenvalues.array() <= noise).count(); rigid > 0 && rigid_ == 0)
      throw NotPositiveDefinite();
    else if (rigid != rigid_)
      throw InputError(model_.at("rigid_modes").place(),
                       "is {}, but the matrices have {}. Correct it.", rigid_, rigid);
    if (modes.eigenvalues.size() <= rigid_ + (tracked_.empty() ? 0 : std::ranges::max(tracked_)))
      throw InputError(model_.place(), "has masses for only {} elastic modes. Ask for fewer.",
                       modes.eigenvalues.size() - rigid_);
    return modes;
  }

  [[nodiscard]] Modes elastic(const Modes& modes) const {
    const auto count = modes.eigenvalues.size() - rigid_;
    return {modes.eigenvalues.tail(count), modes.shapes.rightCols(count)};
  }

  [[nodiscard]] ModeCorrelation compare(const Mass& mass, const Modes& modes) const {
    Vectors momenta;
    mass.multiply(reference_.shapes, momenta);
    const Eigen::MatrixXd across = inner_products(momenta, modes.shapes, partition_);
    // Under the new mass, the reference shapes have a rigid part.
    return {reference_.eigenvalues, elastic(modes).eigenvalues,
            inner_products(reference_.shapes, momenta, partition_) -
                across.leftCols(rigid_).lazyProduct(across.leftCols(rigid_).transpose()),
            across.rightCols(across.cols() - rigid_)};
  }

  void vibrate(const std::vector<double>& inputs, Result& result) {
    if (reference_.eigenvalues.size() == 0) {
      shift_ = find_shift();
      Pencil nominal(*this, nominal_, shift_);
      reference_ = elastic(checked_modes(nominal, nominal_, computed_));
    }
    Modes modes = reference_;
    auto ranks = tracked_;
    if (inputs != nominal_) {
      Pencil pencil(*this, inputs, shift_);
      ranks = find_tracked_modes(tracked_, computed_, terms_.unknowns() - rigid_, result.notes,
                                 [&](int count) {
                                   const Modes all = checked_modes(pencil, inputs, count);
                                   modes = elastic(all);
                                   return compare(pencil.mass, all);
                                 })
                  .modes;
    }
    const Eigen::VectorXd hertz = modes.eigenvalues.unaryExpr(&hertz_of);
    const Eigen::VectorXd shares =
        terms_.rounding(inputs, modes.shapes).cwiseQuotient(modes.eigenvalues);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const double value = result.outputs[frequencies_[i]] = hertz[ranks[i]];
      result.errors[frequencies_[i]] = {(shares[ranks[i]] + 1e-8) * value, tolerance * value};
    }
    result.lists["frequencies"] = {hertz.begin(),
                                   hertz.begin() + std::min<Eigen::Index>(listed_, hertz.size())};
  }

  /// An output's error is at most the root of the product of its adjoint's and the solution's.
  void deflect(std::span<const double> inputs, Result& result) const {
    Vectors loads = Vectors::Zero(3 * terms_.blocks(), 1 + std::ssize(gauges_));
    for (const auto& [row, force] : loads_)
      if (row >= 0) loads(row, 0) += force(inputs);
    for (int j = 0; j < std::ssize(gauges_); ++j)
      if (gauges_[j].second >= 0) loads(gauges_[j].second, 1 + j) = 1;
    const Vectors moved = Pencil(*this, inputs, 0).solver.solve_each(loads, 1e-10);
    const Eigen::ArrayXd noise = terms_.rounding(inputs, moved);
    const Eigen::ArrayXd energies = moved.cwiseProduct(loads).colwise().sum().transpose();
    if (!(clear * noise <= energies).all()) throw NotPositiveDefinite();
    for (int j = 0; j < std::ssize(gauges_); ++j) {
      const auto [output, row] = gauges_[j];
      const double value = result.outputs[output] = row < 0 ? 0 : moved(row, 0);
      result.errors[output] = {
          2 * std::sqrt(noise[0] * noise[1 + j]),
          tolerance * std::max(std::abs(value), 0.1 * std::sqrt(energies[0] * energies[1 + j]))};
    }
  }

  Section model_;
  std::vector<double> nominal_;
  MatrixTerms terms_;
  CoarseSpace space_;
  Partition partition_;
  int rigid_ = 0, listed_ = 0, computed_ = 0;
  std::vector<std::pair<int, Expression>> loads_;  ///< A row and its force.
  std::vector<Output> outputs_;
  std::vector<std::pair<std::size_t, int>> gauges_;  ///< An output and its row.
  std::vector<std::size_t> frequencies_;             ///< The outputs of the `tracked_` modes.
  std::vector<int> tracked_;
  double shift_ = 0;
  Modes reference_;  ///< The elastic modes at the nominal inputs.
};

}  // namespace

std::unique_ptr<Model> make_matrix_model(const Study& study) {
  return std::make_unique<MatrixModel>(study);
}

}  // namespace fieldcast::fem
