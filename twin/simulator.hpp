#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/inputs.hpp"
#include "core/json.hpp"
#include "core/random.hpp"
#include "runtime/predictor.hpp"
#include "twin/detail.hpp"

namespace fieldcast::twin {

/// All that a model remembers at one instant. Random streams are no part of it: they follow from
/// the seed, so that members which start from one state still differ.
struct State {
  double instant = 0;
  std::string mode;            ///< Empty for a model without modes.
  std::vector<double> values;  ///< In the order of Description::states.
  Detail detail;               ///< The rest, such as pending events; may be empty.

  friend bool operator==(const State&, const State&) = default;
};

/// An empty or zero setting leaves the choice to the model.
struct Solver {
  std::string method;
  double step = 0;
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
};

/// Where a run's random numbers come from. Runs that agree in this draw common random numbers.
struct Randomness {
  std::uint64_t seed = 1;
  std::uint64_t member = 0;
  bool antithetic = false;  ///< Whether to mirror every draw.

  [[nodiscard]] RandomStream stream(std::string_view purpose) const {
    return {seed, purpose, member};
  }
};

/// Whether a result may be used, and if not, why.
struct Quality {
  Status status = Status::ok;
  std::string reason;
  bool blames_full_model =
      false;  ///< Whether only the mesh is at fault, which retraining cannot mend.
};

struct Description {
  std::string name;
  int version = 0;        ///< In the store; zero for a model that is not from it.
  std::string reference;  ///< The absolute path that opens this very model again.
  std::string digest;     ///< The digest of the model's file and of every file that it reads.
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Output> states;
  std::vector<std::string> modes;
  double seconds_per_unit = 1;    ///< The model's time unit, in seconds.
  std::optional<double> horizon;  ///< The model's own, for a run that states none.
  bool is_steady = false;         ///< Whether the outputs depend on the present inputs alone.
  bool is_random = false;
  /// Whether a state sums up its history, as fatigue does, so that no input may be skipped.
  bool accumulates = false;
};

/// A model of any kind, with its state. It serves one thread at a time; copies are independent,
/// and several threads may copy one simulator at once. Bad input is an InputError, a run that
/// breaks down a WorkError, and a refusal a return value.
class Simulator {
 public:
  virtual ~Simulator() = default;

  /// A true copy: given the same calls it goes on exactly as this one, random draws included.
  [[nodiscard]] virtual std::unique_ptr<Simulator> copy() const = 0;
  [[nodiscard]] virtual const Description& description() const = 0;

  /// Begins a run afresh, in the model's own initial state at instant zero. It comes before any
  /// of the calls below.
  virtual void start(std::span<const double> inputs, const Randomness& randomness,
                     const Solver& solver) = 0;

  [[nodiscard]] virtual double instant() const = 0;
  [[nodiscard]] virtual State state() const = 0;
  virtual void set_state(const State& state) = 0;

  /// Advances to the instant `until`, inclusive, with the inputs held. It stops short only on a
  /// refusal or on finishing.
  virtual Quality advance(double until, std::span<const double> inputs) = 0;
  /// Whether the model has come to its own end, such as a failure.
  [[nodiscard]] virtual bool finished() const { return false; }

  /// The outputs now. An exact one is {value, 0, value, value}; a refusal gives NaN throughout.
  virtual Quality read(std::span<const double> inputs, std::span<Estimate> estimates) = 0;

  /// Gives up accuracy for about twice the speed until the next start(). False if it cannot.
  virtual bool coarsen() { return false; }

  /// The settings in force, with the model's own choices filled in.
  [[nodiscard]] virtual Solver solver() const { return {}; }
  /// Time steps or events since start().
  [[nodiscard]] virtual std::uint64_t steps() const = 0;
  /// The purposes of the random streams that the model draws from.
  [[nodiscard]] virtual std::vector<std::string> streams() const { return {}; }
  /// Adds to a JSON object what else there is to say of the run: switches, stiffness, statistics.
  virtual void report(Json& /*findings*/) const {}
};

}  // namespace fieldcast::twin
