#pragma once

#include "core/formula_switches.hpp"
#include "twin/definition/formula.hpp"
#include "twin/definition/snapshot.hpp"

namespace fieldcast::twin {

/// The rate of a Poisson stream, which may vary with the time and with anything in the plant. The
/// next arrival comes when its integral reaches an exponential draw. It works on its own copy of
/// the values that it reads, so that when they change, what is left of the draw can still be found.
class ArrivalRate {
 public:
  struct Reach {
    double time;      ///< Infinite if the rate stays zero for good.
    double gathered;  ///< The integral up to there.
  };

  /// The mean of `interval` as a formula, if its draw is exponential whatever else it depends on.
  [[nodiscard]] static std::optional<std::string> mean_of(const Formula& interval);
  [[nodiscard]] static bool reads_clock(const Formula& formula);

  /// `text` draws nothing, and has the names of `written`.
  ArrivalRate(const std::string& text, const Formula& written);

  /// Whether it reads more than the time and the parameters, and so may change at any event.
  [[nodiscard]] bool follows_events() const { return follows_events_; }
  [[nodiscard]] bool is_stale() const;
  void refresh();
  /// Whether the snapshot holds its copy.
  bool visit(Snapshot& snapshot);

  /// Integrates from `from` until it has gathered `wanted`. If that takes long, it stops short.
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
  /// In two halves, and so more closely.
  [[nodiscard]] double area(double from, double to);
  [[nodiscard]] Reach integrate(double from, double to, double wanted);
  /// When the area from `from` is `wanted`, given that by `to` it is `whole`.
  [[nodiscard]] double time_of(double from, double to, double wanted, double whole);

  Scope scope_;
  double time_ = 0;
  std::vector<Copy> copies_;
  Formula rate_;
  FormulaSwitches switches_;
  bool follows_events_ = false;
};

}  // namespace fieldcast::twin
