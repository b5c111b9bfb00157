#pragma once

#include "app/pipeline/evidence.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast::app {

/// The parts of a domain where a study's formulas turn sharply. Each runs the whole length of the
/// inputs that its formula does not read, so one miss on it speaks for all of it.
class Ridges {
 public:
  /// `sites` are the places of the evidence's runs in `box`. Both must outlive this.
  Ridges(const Box& box, const Evidence& evidence, std::span<const std::vector<double>> sites);

  /// The extent of a ridge whose crest the run with this index stands on.
  [[nodiscard]] std::optional<AuditMiss> through(std::size_t run) const;

  /// For a model that knows nothing of the formulas: the ridges whose runs it did not foresee when
  /// they were held out, and the peaks and steps that no run has touched. Where it missed by more
  /// than an output's entry in `limits`, and where it is blind, it is uncertain.
  [[nodiscard]] std::vector<AuditMiss> unforeseen(std::span<const double> limits) const;

 private:
  struct Ridge {
    AuditMiss extent;
    std::vector<std::size_t> witnesses;  ///< The runs on its crest.
    bool can_hide = false;               ///< Whether runs beside it tell nothing of it.
  };
  [[nodiscard]] Ridge ridge_of(const Breakpoint& breakpoint, const std::vector<double>& crest,
                               std::size_t axis, std::span<const double> others) const;

  const Evidence& evidence_;
  std::span<const std::vector<double>> sites_;
  std::vector<Ridge> ridges_;
};

}  // namespace fieldcast::app
