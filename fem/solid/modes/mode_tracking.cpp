#include "fem/solid/modes/mode_tracking.hpp"

#include "core/mode_tracker.hpp"

namespace fieldcast::fem {
namespace {

std::span<const double> span_of(const Eigen::VectorXd& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

}  // namespace

Followed follow_modes(const ModeCorrelation& correlation, std::span<const int> wanted) {
  if (wanted.empty()) return {};
  const auto before = span_of(correlation.reference_eigenvalues);
  const auto now = span_of(correlation.eigenvalues);
  const int highest = std::ranges::max(wanted);
  const int references = references_for(highest, before);
  ModeTracker lineage(references, static_cast<int>(now.size()));
  for (int i = 0; i < references; ++i) {
    for (int k = 0; k <= i; ++k) lineage.among(i, k) = correlation.among_reference(i, k);
    for (int j = 0; j < std::ssize(now); ++j) lineage.across(i, j) = correlation.across(i, j);
  }
  lineage.follow(before.first(references), now, highest);

  Followed followed{.beyond = lineage.undecided(), .loosely = lineage.loosely()};
  for (const int mode : wanted) {
    const int heir = followed.modes.emplace_back(lineage.tracked_mode(mode));
    const int rival = lineage.alternative(mode);
    if (heir < 0) {
      followed.lost = mode;
      followed.beyond = true;
    } else if (rival < 0 || std::abs(now[rival] / now[heir] - 1) > 1e-6) {
      followed.doubtful = true;
    }
  }
  return followed;
}

Eigen::VectorXd continuation(const ModeCorrelation& correlation, int mode, int heir) {
  const auto [first, size] = cluster_around(heir, span_of(correlation.eigenvalues), equal_gap);
  Eigen::VectorXd mixture = Eigen::VectorXd::Zero(correlation.eigenvalues.size());
  mixture.segment(first, size) = correlation.across.row(mode).segment(first, size).normalized();
  return mixture;
}

}  // namespace fieldcast::fem
