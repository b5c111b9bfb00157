#pragma once

#include "app/pipeline/evidence.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast::app {

/// The regions of the input domain where a study's formula has a jump, kink or narrow peak. Each
/// extends along every input that its formula does not use, so one miss on it applies to all of it.
class Ridges {
 public:
  /// `sites` are the places of the evidence's runs in `box`. Both must outlive this.
  Ridges(const Box& box, const Evidence& evidence, std::span<const std::vector<double>> sites);

  /// The extent of a ridge whose crest the run with this index stands on.
  [[nodiscard]] std::optional<AuditMiss> through(std::size_t run) const;

  /// The ridges where a surrogate's cross-validation failed, and the peaks and jumps that no run
  /// samples. The latter are uncertain, as is any ridge with an error above an output's `limits`.
  [[nodiscard]] std::vector<AuditMiss> unforeseen(std::span<const double> limits) const;

 private:
  struct Ridge {
    AuditMiss extent;
    std::vector<std::size_t> crest_runs;  ///< The runs on its crest.
    bool can_hide = false;                ///< Whether runs beside it cannot reveal it.
  };
  [[nodiscard]] Ridge ridge_of(const Breakpoint& breakpoint, const std::vector<double>& crest,
                               std::size_t axis, std::span<const double> others) const;

  const Evidence& evidence_;
  std::span<const std::vector<double>> sites_;
  std::vector<Ridge> ridges_;
};

}  // namespace fieldcast::app
