#include "fem/solid/dynamics/superposition.hpp"

#include "fem/algebra/eigensolver.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {
namespace {

constexpr int most_load_shapes = 12;
constexpr int first_ritz_vectors = 24;
constexpr int most_ritz_vectors = 300;

/// The basis has converged when dropping its last third changes the motion by less than this, in
/// the energy norm. The error of the whole basis is then far smaller.
constexpr double ritz_tolerance = 1e-5;

}  // namespace

/// The uncoupled modal equations on the first Ritz vectors. A mode's mass may be nearly zero.
class Superposition::Modes {
 public:
  [[nodiscard]] Motion at_rest() const {
    return {Vectors::Zero(masses.size(), 1), Vectors::Zero(masses.size(), 1)};
  }
  void advance(Motion& motion, const Eigen::Ref<const Eigen::VectorXd>& amounts) const {
    auto displacement = motion.displacement.reshaped().array();
    auto velocity = motion.velocity.reshaped().array();
    const Eigen::ArrayXd change =
        ((loads * amounts).array() - stiffnesses * displacement + 2 / length * masses * velocity) *
        compliances;
    displacement += change;
    velocity = 2 / length * change - velocity;
  }

  double length = 0;
  Vectors coordinates;    ///< A column for each mode.
  Eigen::MatrixXd loads;  ///< The modal load of each load shape.
  Eigen::ArrayXd masses;
  Eigen::ArrayXd stiffnesses;
  Eigen::ArrayXd compliances;  ///< The inverse of Newmark's effective stiffness.
};

class Superposition::Replay final : public Stepping {
 public:
  Replay(const Superposition& whole, Modes modes, Eigen::MatrixXd amounts)
      : whole_(whole),
        modes_(std::move(modes)),
        amounts_(std::move(amounts)),
        now_(modes_.at_rest()) {}

  void advance(int step) override {
    step_ = step;
    before_ = now_;
    modes_.advance(now_, amounts_.col(step));
  }
  [[nodiscard]] Vectors between(double fraction) const override {
    return whole_.start_ + expand(displacement_between(before_, now_, modes_.length, fraction));
  }
  /// Expands the next steps too, since one matrix product for many costs little more than for one.
  [[nodiscard]] Vectors displacement() override {
    if (step_ >= first_ahead_ + ahead_.cols()) {
      first_ahead_ = step_;
      Vectors modal(now_.displacement.rows(), std::min<Eigen::Index>(32, amounts_.cols() - step_));
      Motion later = now_;
      for (int i = 0; i < modal.cols(); ++i) {
        if (i > 0) modes_.advance(later, amounts_.col(step_ + i));
        modal.col(i) = later.displacement;
      }
      ahead_ = expand(modal);
    }
    return whole_.start_ + ahead_.col(step_ - first_ahead_);
  }
  [[nodiscard]] Vectors acceleration() const override {
    return expand((now_.velocity - before_.velocity) / modes_.length);
  }
  [[nodiscard]] Motion motion() const override {
    return {whole_.start_ + expand(now_.displacement), expand(now_.velocity)};
  }

 private:
  [[nodiscard]] Vectors expand(const Vectors& modal) const {
    const Vectors amounts = modes_.coordinates * modal;
    const View vectors = whole_.basis_.vectors();
    Vectors result(vectors.rows(), modal.cols());
    if (modal.cols() == 1)
      result.reshaped() = vectors * amounts.col(0);
    else
      combine(vectors, amounts, result);
    return result;
  }

  const Superposition& whole_;
  Modes modes_;
  Eigen::MatrixXd amounts_;
  int step_ = 0;
  Motion before_;
  Motion now_;
  int first_ahead_ = 0;
  Eigen::MatrixXd ahead_;
};

Superposition::Superposition(const Matrices& matrices, const CoarseSpace& space, const Solid& solid,
                             double duration, const Vectors& start)
    : matrices_(matrices),
      partition_(matrices.stiffness().partition()),
      solid_(solid),
      start_(start),
      shift_(std::pow(200 / duration, 2)),  // Favours modes of up to about 30 cycles.
      shifted_(matrices.mass().added_to_stiffness(shift_)),
      solver_(shifted_, space, Eigen::MatrixXd(6, 0), solid.structure.solver,
              4 * first_ritz_vectors),
      shapes_(start.rows(), 0),
      basis_(shifted_, shapes_) {
  matrices.stiffness().multiply(start, start_forces_);
}

std::optional<Eigen::MatrixXd> Superposition::resolve(int steps, const StepLoads& loads) {
  const auto size_of = [&](const Eigen::VectorXd& load) {
    return std::sqrt(partition_.sum(load.squaredNorm()));
  };
  Eigen::MatrixXd shapes = shapes_;
  Eigen::MatrixXd amounts = Eigen::MatrixXd::Zero(most_load_shapes, steps);
  double largest = size_of(start_forces_);
  for (int step = 0; step < steps; ++step) {
    Eigen::VectorXd rest = loads(step) - start_forces_;
    const auto take_out_shapes = [&] {
      const Eigen::VectorXd found = partition_.sum(Eigen::VectorXd(shapes.transpose() * rest));
      amounts.col(step).head(found.size()) += found;
      rest.noalias() -= shapes * found;
    };
    take_out_shapes();
    largest = std::max(largest, amounts.col(step).norm());
    if (size_of(rest) <= 1e-9 * largest) continue;
    if (shapes.cols() == most_load_shapes) return std::nullopt;
    take_out_shapes();  // Reorthogonalisation.
    amounts(shapes.cols(), step) = size_of(rest);
    shapes.conservativeResize(Eigen::NoChange, shapes.cols() + 1);
    shapes.rightCols<1>() = rest / amounts(shapes.cols() - 1, step);
  }
  if (shapes.cols() > shapes_.cols()) {
    next_loads_ = shapes_ = shapes;
    basis_.truncate(0);
  }
  return amounts.topRows(shapes.cols());
}

bool Superposition::grow(int size) {
  while (basis_.size() < size && next_loads_.cols() > 0) {
    const int added = basis_.extend(solver_.solve_each(next_loads_, solver_.options().tolerance));
    next_loads_.resize(next_loads_.rows(), 0);
    if (added == 0) break;
    matrices_.mass().multiply(basis_.vectors().rightCols(added), next_loads_);
    mass_.conservativeResizeLike(Eigen::MatrixXd::Zero(basis_.size(), basis_.size()));
    mass_.bottomRows(added) = inner_products(next_loads_, basis_.vectors(), partition_);
  }
  return next_loads_.cols() > 0;
}

Superposition::Modes Superposition::modes_of(int size, double length) const {
  const auto spectrum =
      spectrum_of(mass_.topLeftCorner(size, size).selfadjointView<Eigen::Lower>());
  const Eigen::ArrayXd masses = spectrum.values.cwiseMax(0);
  const Eigen::ArrayXd stiffnesses = (1 - shift_ * masses).max(0);
  const auto& law = solid_.structure.damping;
  const Damping rayleigh = law(solid_.inputs);
  Eigen::ArrayXd dampings = rayleigh.mass * masses + rayleigh.stiffness * stiffnesses;
  for (int i = 0; i < size; ++i)
    if (masses[i] > 0 && stiffnesses[i] > 0)
      dampings[i] += 2 * std::sqrt(masses[i] * stiffnesses[i]) *
                     law.modal_ratio(solid_.inputs, hertz_of(stiffnesses[i] / masses[i]));
  return {length,
          spectrum.vectors,
          spectrum.vectors.transpose() *
              inner_products(basis_.vectors().leftCols(size), shapes_, partition_),
          masses,
          stiffnesses,
          ((2 / length * masses + dampings) / length + stiffnesses / 2).inverse()};
}

bool Superposition::has_converged(const Eigen::MatrixXd& amounts, double length) const {
  const auto all = modes_of(basis_.size(), length);
  const auto fewer = modes_of(2 * basis_.size() / 3, length);
  auto fine = all.at_rest();
  auto coarse = fewer.at_rest();
  double largest = 0;
  double beyond_softest = 0;
  double difference = 0;
  // An odd stride, since modes that are far too fast for the step change sign at each.
  const Eigen::Index stride = amounts.cols() / 400 * 2 + 1;
  for (Eigen::Index step = 0; step < amounts.cols(); ++step) {
    all.advance(fine, amounts.col(step));
    fewer.advance(coarse, amounts.col(step));
    if (step % stride != 0 && step + 1 != amounts.cols()) continue;
    Eigen::VectorXd apart = all.coordinates * fine.displacement.col(0);
    largest = std::max(largest, apart.norm());
    beyond_softest = std::max(beyond_softest, fine.displacement.topRows(basis_.size() - 6).norm());
    apart.head(coarse.displacement.rows()) -= fewer.coordinates * coarse.displacement.col(0);
    difference = std::max(difference, apart.norm());
  }
  // On soft springs, the near-rigid motion would hide any error in the strains.
  largest = std::min(largest, 100 * beyond_softest);
  // Every rank must come to the same answer, whatever its rounding.
  return partition_.sum(difference <= ritz_tolerance * largest ? 0.0 : 1.0) == 0;
}

std::unique_ptr<Stepping> Superposition::stepping(int steps, double length,
                                                  const StepLoads& loads) {
  auto amounts = resolve(steps, loads);
  if (!amounts || amounts->rows() == 0) return nullptr;
  for (int size = first_ritz_vectors; grow(size) && !has_converged(*amounts, length);) {
    size = basis_.size() * 3 / 2;
    if (size > most_ritz_vectors) return nullptr;
  }
  return std::make_unique<Replay>(*this, modes_of(basis_.size(), length), std::move(*amounts));
}

}  // namespace fieldcast::fem
