#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "twin/equations/dense.hpp"
#include "twin/equations/integrator.hpp"
#include "twin/instants.hpp"

namespace fieldcast::twin {
namespace {

bool is_stable(std::complex<double> eigenvalue, double step, int order, double span) {
  const double size = std::abs(eigenvalue);
  if (eigenvalue.real() > 1e-6 * size) return true;  // The true solution grows too.
  std::complex<double> growth = 1;
  for (int k = order; k > 0; --k) growth = 1.0 + growth * eigenvalue * (step / k);
  if (eigenvalue.real() < -1e-6 * size) return std::abs(growth) <= 1 + 1e-14;
  // Euler and Heun amplify undamped motion at any step. That matters once it shows.
  return std::log(std::abs(growth)) * std::max(span / step, 1.0) < 0.05;
}

class FixedStep final : public Integrator {
 public:
  FixedStep(Rates& rates, const Solver& solver, double span, bool guard)
      : rates_(&rates),
        method_(solver.method),
        order_(method_ == "rk4"    ? 4
               : method_ == "heun" ? 2
                                   : 1),
        is_implicit_(method_ == "implicit_euler"),
        guards_(guard && !is_implicit_),
        step_(solver.step),
        span_(span) {}

  [[nodiscard]] std::unique_ptr<Integrator> copy(Rates& rates) const override {
    auto twin = std::make_unique<FixedStep>(*this);
    twin->rates_ = &rates;
    return twin;
  }

  void restart(double t, std::span<const double> y, bool is_new_mode) override {
    from = to = t;
    end_.assign(y.begin(), y.end());
    if (start_.size() != y.size()) {
      start_ = trial_ = earlier_slopes_ = end_;
      stages_.fill(end_);
    }
    if (is_new_mode) unchecked_ = check_every;
  }

  bool step(double limit) override {
    from = to;
    to = (std::floor(end_of_instant(from) / step_ + 1e-9) + 1) * step_;
    if (!is_before(to + 1e-9 * step_, limit)) to = limit;
    if (!(to > from)) return false;
    std::swap(start_, end_);
    if (is_implicit_ ? !solve_for_end() : !find_stages()) return false;
    rates_->settle(to, end_);
    return std::ranges::all_of(end_, [](double value) { return std::isfinite(value); });
  }

  void interpolate(double t, std::span<double> y) const override {
    if (t == to)
      std::ranges::copy(end_, y.begin());
    else
      combine((t - from) / (to - from), y);
  }

  [[nodiscard]] bool is_implicit() const override { return is_implicit_; }

 private:
  static constexpr int check_every = 32;

  void evaluate(double t, std::span<const double> y, std::span<double> slopes) {
    ++evaluations;
    rates_->rates(t, y, slopes);
  }

  /// The method's own polynomial, a `share` of the way through the step.
  void combine(double share, std::span<double> y) const {
    const double square = share * share;
    const double cube = square * share * 2 / 3;
    const auto weights = order_ == 1   ? std::array{share, 0.0, 0.0, 0.0}
                         : order_ == 2 ? std::array{share - square / 2, square / 2, 0.0, 0.0}
                                       : std::array{share - 1.5 * square + cube, square - cube,
                                                    square - cube, cube - square / 2};
    for (std::size_t i = 0; i < y.size(); ++i) {
      double slope = 0;
      for (int k = 0; k < order_; ++k) slope += weights[k] * stages_[k][i];
      y[i] = start_[i] + (to - from) * slope;
    }
  }

  [[nodiscard]] double ahead(int stage) const {
    return (to - from) * (stage + 1 == order_ ? 1 : 0.5);
  }

  bool find_stages() {
    std::swap(earlier_slopes_, stages_[0]);
    evaluate(from, start_, stages_[0]);

    for (int k = 1; k < order_; ++k) {
      for (std::size_t i = 0; i < trial_.size(); ++i)
        trial_[i] = start_[i] + ahead(k) * stages_[k - 1][i];
      evaluate(from + ahead(k), trial_, stages_[k]);
    }
    if (guards_) guard();
    combine(1, end_);
    return true;
  }

  bool solve_for_end() {
    const auto imbalance = [this](std::span<const double> y, std::span<double> values) {
      evaluate(to, y, values);
      for (std::size_t i = 0; i < y.size(); ++i)
        values[i] = y[i] - start_[i] - (to - from) * values[i];
    };
    end_ = start_;
    if (find_root(imbalance, end_) != Root::found) return false;
    for (std::size_t i = 0; i < end_.size(); ++i)
      stages_[0][i] = (end_[i] - start_[i]) / (to - from);
    return true;
  }

  /// Eigenvalues are dear, so it looks now and then, and whenever a slope has turned and grown.
  void guard() {
    bool is_due = ++unchecked_ >= check_every;
    for (std::size_t i = 0; i < start_.size(); ++i) {
      const double ratio = stages_[0][i] / earlier_slopes_[i];
      is_due = is_due || ratio < -0.5 || ratio > (order_ == 1 ? 2 : 1.2);
    }
    if (!is_due) return;
    unchecked_ = 0;
    auto values = spectrum(*rates_, from, start_);
    if (order_ > 1) {
      // Stages that overshoot can hold the result at a false resting point which looks stable.
      trial_ = start_;
      for (int k = 1; k < order_; ++k)
        for (std::size_t i = 0; i < trial_.size(); ++i)
          trial_[i] += ahead(k) * stages_[k - 1][i] / order_;
      const auto amid_stages = spectrum(*rates_, from, trial_);
      values.insert(values.end(), amid_stages.begin(), amid_stages.end());
    }
    const double span = std::max(span_, 100 * step_);
    if (std::ranges::all_of(values,
                            [&](auto value) { return is_stable(value, step_, order_, span); }))
      return;
    throw WorkError(
        "the step of {:g} is unstable: at time {:g}, '{}' needs one below {:.4g}. Shorten it, or "
        "use the method 'adaptive' or 'implicit_euler'.",
        step_, from, method_, step_limit(values, order_, span));
  }

  Rates* rates_;
  std::string method_;
  int order_;
  bool is_implicit_;
  bool guards_;
  double step_;
  double span_;
  int unchecked_ = check_every;
  std::vector<double> start_;
  std::vector<double> end_;
  std::vector<double> trial_;
  std::vector<double> earlier_slopes_;
  std::array<std::vector<double>, 4> stages_;
};

}  // namespace

std::unique_ptr<Integrator> make_fixed_step(Rates& rates, const Solver& solver, double span,
                                            bool guard) {
  return std::make_unique<FixedStep>(rates, solver, span, guard);
}

std::vector<std::complex<double>> spectrum(Rates& rates, double t, std::span<const double> y) {
  const VectorFunction slopes_at = [&](auto at, auto slopes) { rates.rates(t, at, slopes); };
  std::vector<double> slopes(y.size());
  slopes_at(y, slopes);
  auto values = eigenvalues(jacobian(slopes_at, y, slopes), y.size());
  // Beside the largest, these are zeros blurred by the differences.
  double largest = 0;
  for (const auto value : values) largest = std::max(largest, std::abs(value));
  std::erase_if(values, [&](auto value) { return std::abs(value) <= 1e-13 * largest; });
  return values;
}

double step_limit(std::span<const std::complex<double>> eigenvalues, int order, double span) {
  double limit = INFINITY;
  for (const auto value : eigenvalues) {
    double stable = 0;
    double unstable = 4 / std::abs(value);
    if (is_stable(value, unstable, order, span)) continue;
    for (int halving = 0; halving < 60; ++halving) {
      const double middle = (stable + unstable) / 2;
      (is_stable(value, middle, order, span) ? stable : unstable) = middle;
    }
    limit = std::min(limit, stable);
  }
  return limit;
}

}  // namespace fieldcast::twin
