#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "twin/equations/rosenbrock.hpp"

namespace fieldcast::twin {
namespace {

// Dormand and Prince's 5(4) pair, with Shampine's interpolant. The last row gives the result.
constexpr std::array<double, 7> nodes{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1};
constexpr std::array<std::array<double, 6>, 7> tableau{
    {{},
     {1. / 5},
     {3. / 40, 9. / 40},
     {44. / 45, -56. / 15, 32. / 9},
     {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
     {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
     {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}}};
constexpr std::array<double, 7> error_weights{71. / 57600,      0,         -71. / 16695, 71. / 1920,
                                              -17253. / 339200, 22. / 525, -1. / 40};
constexpr std::array<double, 7> bulge_weights{
    -12715105075. / 11282082432,  0,
    87487479700. / 32700410799,   -10690763975. / 1880347072,
    701980252875. / 199316789632, -1453857185. / 822651844,
    69997945. / 29380423};

/// Starts with the explicit pair. If the problem turns stiff, a small system switches to Rosenbrock
/// steps, and back when it can. CVODE reuses Jacobians and has a higher order but is slow to start,
/// so it takes large systems and long intervals without a restart.
class Adaptive final : public Integrator {
 public:
  Adaptive(Rates& rates, Solver solver) : rates_(&rates), solver_(std::move(solver)) {}

  [[nodiscard]] std::unique_ptr<Integrator> copy(Rates& rates) const override {
    auto twin = std::make_unique<Adaptive>(*this);
    twin->rates_ = &rates;
    twin->cvode_ = method_ == Method::cvode ? cvode_->copy(rates) : nullptr;
    return twin;
  }

  void restart(double t, std::span<const double> y, bool is_new_mode) override {
    from = to = t;
    end_.assign(y.begin(), y.end());
    if (start_.size() != y.size()) {
      start_ = trial_ = end_;
      stages_.fill(end_);
    }
    has_slopes_ = false;
    if (is_new_mode) {
      method_ = Method::pair;
      length_ = 0;
      misfit_ = 0;
    }
    implicit_steps_ = 0;
    if (method_ == Method::cvode && is_small()) method_ = Method::rosenbrock;
    if (method_ == Method::cvode) cvode_->restart(t, y, false);
  }

  bool step(double limit) override {
    if (misfit_ >= 100)
      change_to(method_ != Method::pair ? Method::pair
                : is_small()            ? Method::rosenbrock
                                        : Method::cvode);
    if (method_ == Method::rosenbrock && ++implicit_steps_ > 200) change_to(Method::cvode);
    if (method_ != Method::cvode) return own_step(limit);
    cvode_->evaluations = 0;
    const bool is_taken = cvode_->step(limit);
    from = cvode_->from;
    to = cvode_->to;
    evaluations += cvode_->evaluations;
    return is_taken;
  }

  void interpolate(double t, std::span<double> y) const override {
    if (method_ == Method::cvode) return cvode_->interpolate(t, y);
    if (t == to) {
      for (std::size_t i = 0; i < y.size(); ++i) y[i] = end_[i];
      return;
    }
    const double gone = (t - from) / (to - from);
    for (std::size_t i = 0; i < y.size(); ++i)
      y[i] = start_[i] + (gone * (end_[i] - start_[i]) +
                          (method_ == Method::pair ? bulge(i, gone) : rosenbrock_.bulge(i, gone)));
  }

  [[nodiscard]] bool is_implicit() const override { return method_ != Method::pair; }

 private:
  enum class Method { pair, rosenbrock, cvode };

  [[nodiscard]] bool is_small() const { return end_.size() <= 12; }

  [[nodiscard]] double tolerance(std::size_t i) const {
    return solver_.absolute_tolerance +
           solver_.relative_tolerance * std::max(std::abs(start_[i]), std::abs(end_[i]));
  }

  void change_to(Method method) {
    misfit_ = implicit_steps_ = 0;
    method_ = method;
    if (method_ != Method::cvode) return;
    if (!cvode_) cvode_ = make_stiff(*rates_, solver_);
    cvode_->restart(to, end_, true);
  }

  [[nodiscard]] double bulge(std::size_t i, double gone) const {
    const double length = to - from;
    const double rise = end_[i] - start_[i];
    const double lead = length * stages_[0][i] - rise;
    const double twist = rise - length * stages_[6][i] - lead;
    double rest = 0;
    for (std::size_t k = 0; k < 7; ++k) rest += length * bulge_weights[k] * stages_[k][i];
    return gone * (1 - gone) * (lead + gone * (twist + (1 - gone) * rest));
  }

  [[nodiscard]] double first_length(double limit) const {
    const double length = first_step_length(start_, stages_[0], solver_);
    return std::max(std::isfinite(length) ? length : std::min(1e-3 * (limit - from), 1e30),
                    1e-13 * std::abs(from));
  }

  void attempt_pair(double length) {
#pragma GCC unroll 6
    for (std::size_t k = 1; k < 7; ++k) {
      auto& point = k == 6 ? end_ : trial_;
      for (std::size_t i = 0; i < point.size(); ++i) {
        // The newest stage comes last, so that the rest need not wait for it.
        double value = start_[i];
        for (std::size_t j = 0; j < k; ++j) value += length * tableau[k][j] * stages_[j][i];
        point[i] = value;
      }
      rates_->rates(from + nodes[k] * length, point, stages_[k]);
    }
  }

  /// The error of a step to `to`, as a share of the tolerance.
  double attempt() {
    const double length = to - from;
    if (method_ == Method::pair) {
      attempt_pair(length);
    } else {
      rosenbrock_.attempt(*rates_, from, start_, stages_[0], length, end_);
      rates_->rates(to, end_, stages_[6]);
    }
    evaluations += method_ == Method::pair ? 6 : 7;
    double worst = 1e-12;
    for (std::size_t i = 0; i < end_.size(); ++i) {
      double error = 0;
      if (method_ == Method::pair)
        for (std::size_t k = 0; k < 7; ++k) error += length * error_weights[k] * stages_[k][i];
      else
        error = rosenbrock_.errors()[i];
      if (!std::isfinite(error + end_[i] + stages_[6][i])) return 1e30;
      worst = std::max(worst, std::abs(error) / tolerance(i));
    }
    return std::min(worst, 1e30);
  }

  bool own_step(double limit) {
    from = to;
    std::swap(start_, end_);
    std::swap(stages_[0], stages_[6]);
    if (!std::exchange(has_slopes_, true)) {
      rates_->rates(from, start_, stages_[0]);
      ++evaluations;
    }
    if (length_ == 0) length_ = first_length(limit);
    if (method_ == Method::rosenbrock)
      evaluations +=
          rosenbrock_.begin(*rates_, from, start_, stages_[0], std::min(length_, limit - from));
    for (float most_growth = 10;; most_growth = 1) {
      const bool is_cut = from + 1.01 * length_ >= limit;
      to = is_cut ? limit : from + length_;
      if (!(to > from) || length_ < 1e-200) return false;
      const auto error = static_cast<float>(attempt());
      const float growth = 0.9F * std::pow(error, method_ == Method::pair ? -0.2F : -0.25F);
      if (error <= 1) {
        if (!is_cut) length_ = std::min(length_ * std::min(growth, most_growth), 1e100);
        break;
      }
      length_ = std::min(length_, to - from) * std::max(growth, 0.2F);  // `to` may have rounded up.
      if (length_ < 2e-16 * std::abs(from)) return false;
    }
    rates_->settle(to, end_);
    misfit_ = std::max(misfit_ + evidence(), 0);
    return true;
  }

  /// The evidence from the last step for switching methods. The explicit pair is stable up to 3.3
  /// times the shortest time constant.
  [[nodiscard]] int evidence() const {
    if (method_ == Method::rosenbrock) return length_ * rosenbrock_.fastest_rate() < 2 ? 10 : -10;
    // The last two stages are at one time, so their difference shows the fastest rate at work.
    double rises = 0;
    double gaps = 0;
    for (std::size_t i = 0; i < end_.size(); ++i) {
      const double weight = 1 / tolerance(i);
      rises += std::pow((to - from) * (stages_[6][i] - stages_[5][i]) * weight, 2);
      gaps += std::pow((end_[i] - trial_[i]) * weight, 2);
    }
    return is_small() && rises > 2.5 * 2.5 * gaps ? 50 : rises > 1.5 * 1.5 * gaps ? 1 : -1;
  }

  Rates* rates_;
  Solver solver_;
  Method method_ = Method::pair;
  int misfit_ = 0;
  int implicit_steps_ = 0;
  double length_ = 0;  ///< The size of the next step.
  std::vector<double> start_;
  std::vector<double> end_;
  std::vector<double> trial_;
  std::array<std::vector<double>, 7> stages_;  ///< The first and last are the slopes at the ends.
  bool has_slopes_ = false;
  Rosenbrock rosenbrock_;
  std::shared_ptr<Integrator> cvode_;
};

}  // namespace

double first_step_length(std::span<const double> y, std::span<const double> slopes,
                         const Solver& solver) {
  double size = 0;
  double speed = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double tolerance = solver.absolute_tolerance + solver.relative_tolerance * std::abs(y[i]);
    size = std::max(size, std::abs(y[i]) / tolerance);
    speed = std::max(speed, std::abs(slopes[i]) / tolerance);
  }
  return 0.01 * (size > 1 ? size : 1 / solver.relative_tolerance) / speed;
}

std::unique_ptr<Integrator> make_adaptive(Rates& rates, const Solver& solver) {
  return std::make_unique<Adaptive>(rates, solver);
}

}  // namespace fieldcast::twin
