#pragma once

#include "twin/definition/formula.hpp"
#include "twin/definition/reading.hpp"
#include "twin/definition/sources.hpp"
#include "twin/ensemble/options.hpp"
#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// What the models that users write have in common: parameters, tables, outputs, random streams,
/// a horizon and a warm-up. A parameter that is a plain number is an input of the model; one that
/// draws from a distribution does so once for each member.
class FileModel : public Simulator {
 public:
  [[nodiscard]] const Description& description() const final { return description_; }
  [[nodiscard]] std::vector<std::string> streams() const final;

  [[nodiscard]] const Sources& sources() const { return *sources_; }
  /// The file's own `ensemble` section.
  [[nodiscard]] const EnsembleOptions& ensemble() const { return ensemble_; }
  /// Importance sampling, from the next start() on. See Stream::shift.
  void shift(const std::string& stream, double by);
  [[nodiscard]] double log_weight() const;

  /// Whether the model has a stop condition, so that a run which reaches the horizon is censored.
  [[nodiscard]] virtual bool is_meant_to_finish() const { return false; }

 protected:
  FileModel(std::shared_ptr<Sources> sources, const Section& root);

  void add_output(const std::string& name, Formula formula, std::string unit = {});
  /// Call after reading: rejects unknown keys and completes the description.
  void seal(const Section& root);

  /// Seeds the random streams and evaluates the parameters.
  void begin(std::span<const double> inputs, const Randomness& randomness);
  /// For a copy: takes the inputs, the randomness and the streams' positions of `original`.
  void begin_as(const FileModel& original);
  /// Replaces the current inputs, and returns whether they changed.
  bool take_inputs(std::span<const double> inputs);
  /// `now`, or the requested time `asked_` if the two differ only by rounding.
  [[nodiscard]] double shown(double now) const {
    return is_same_instant(now, asked_) ? asked_ : now;
  }
  /// Evaluates the outputs, unless `quality` is a refusal.
  void write_outputs(const Quality& quality, std::span<Estimate> estimates) const;

  std::shared_ptr<Sources> sources_;
  Scope scope_;
  Description description_;
  double warm_up_ = 0;
  double asked_ = 0;  ///< The end of the last advance.
  std::vector<double> inputs_;
  Randomness randomness_;

 private:
  struct Derived {
    double* value;
    Formula formula;
    Stream* stream;
  };
  void read_parameter(const std::string& name, const Setting& setting);
  void read_table(const std::string& name, const Setting& setting);
  void apply_inputs(std::span<const double> inputs);

  std::vector<double*> input_values_;
  std::vector<Derived> derived_;
  std::vector<Formula> outputs_;
  EnsembleOptions ensemble_;
};

}  // namespace fieldcast::twin
