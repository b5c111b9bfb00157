#pragma once

#include "twin/ensemble/options.hpp"
#include "twin/ensemble/statistics.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

/// The runs of one scenario. Member k's result depends on the scenario, the options and k alone,
/// and the same k in two scenarios of one seed draws the same random numbers.
class EnsembleMembers {
 public:
  /// `model` must outlive this.
  EnsembleMembers(const Simulator& model, const Scenario& scenario, const EnsembleOptions& options);
  EnsembleMembers(EnsembleMembers&&) noexcept;
  ~EnsembleMembers();

  /// Forgets all members and takes up another scenario, but keeps its copies of the model. An
  /// optimiser's calls then cost only their runs.
  void restart(const Scenario& scenario);
  /// Runs members until there are `count`. A member's error is thrown with its number.
  void grow(std::size_t count, int threads);

  [[nodiscard]] std::size_t size() const { return weights_.size(); }
  [[nodiscard]] OutputSample sample(std::size_t output) const;
  /// The mean and half-width of the differences, member by member.
  [[nodiscard]] std::pair<double, double> difference_from(const EnsembleMembers& base,
                                                          std::size_t output) const;
  /// The worst quality of any member, with the number of members that had it.
  [[nodiscard]] Quality quality() const;
  [[nodiscard]] std::uint64_t steps() const;
  [[nodiscard]] double simulated_seconds() const;
  /// The number of censored members, which reached the horizon before finishing.
  [[nodiscard]] std::size_t cut_short() const;
  /// The findings of the first members: the mean of each number and the mode of each string.
  [[nodiscard]] Json findings() const;

  bool wants_findings = true;

 private:
  struct Worker;
  struct MemberOutcome {
    std::uint64_t steps = 0;
    double time = 0;
    Status status = Status::ok;
    bool is_cut_short = false;
  };
  void read_posterior();
  void add_worker();
  void run(Worker& worker, std::size_t member);

  const Simulator& model_;
  EnsembleOptions options_;
  Timetable timetable_;
  std::uint64_t seed_ = 0;
  double end_ = 0;
  std::vector<bool> is_given_;  ///< An input that the scenario sets is not drawn.
  std::vector<std::pair<std::size_t, std::vector<double>>> posterior_;  ///< By input.
  std::vector<std::unique_ptr<Worker>> workers_;

  std::vector<std::vector<double>> values_;  ///< For each output and member.
  std::vector<double> weights_;
  std::vector<MemberOutcome> outcomes_;
  std::vector<Json> findings_;
};

}  // namespace fieldcast::twin
