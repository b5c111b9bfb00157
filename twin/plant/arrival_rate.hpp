#pragma once

#include "core/formula_switches.hpp"
#include "twin/definition/formula.hpp"
#include "twin/definition/state_serializer.hpp"

namespace fieldcast::twin {

/// The rate of a non-homogeneous Poisson process, which may depend on time and on the plant's
/// state. The next arrival comes when the integrated rate reaches an exponential draw. It keeps a
/// copy of the values that it reads, so that the remainder of the draw can be computed after they
/// change.
class ArrivalRate {
 public:
  struct Reach {
    double time;      ///< Infinite if the rate stays zero for good.
    double gathered;  ///< The integral up to there.
  };

  /// The mean of `interval` as a formula, if its draw is exponential whatever else it depends on.
  [[nodiscard]] static std::optional<std::string> mean_of(const Formula& interval);
  [[nodiscard]] static bool reads_clock(const Formula& formula);

  /// `text` must be deterministic, and may use the names that `written` uses.
  ArrivalRate(const std::string& text, const Formula& written);

  /// Whether it reads more than the time and the parameters, and so may change at any event.
  [[nodiscard]] bool follows_events() const { return follows_events_; }
  [[nodiscard]] bool is_stale() const;
  void refresh();
  /// Saves or loads the copied values. Returns whether the saved state held them.
  bool visit(StateSerializer& snapshot);

  /// Integrates the rate from `from` until the integral reaches `wanted`. It may stop early if that
  /// takes long.
  [[nodiscard]] Reach gather(double from, double wanted) {
    return integrate(from, INFINITY, wanted);
  }
  [[nodiscard]] double integral(double from, double to) {
    return integrate(from, to, INFINITY).gathered;
  }

 private:
  struct Copy {
    const Symbol* original;
    double* value;

    [[nodiscard]] double present() const {
      return original->value != nullptr ? *original->value : original->function({});
    }
  };

  [[nodiscard]] double at(double time);
  [[nodiscard]] double lobatto(double from, double to);
  /// The integral by Lobatto quadrature on each half of the interval.
  [[nodiscard]] double area(double from, double to);
  [[nodiscard]] Reach integrate(double from, double to, double wanted);
  /// The time at which the integral from `from` reaches `wanted`, given that it is `whole` at `to`.
  [[nodiscard]] double time_of(double from, double to, double wanted, double whole);

  Scope scope_;
  double time_ = 0;
  std::vector<Copy> copies_;
  Formula rate_;
  FormulaSwitches switches_;
  bool follows_events_ = false;
};

}  // namespace fieldcast::twin
