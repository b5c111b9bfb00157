#include "fem/solid/modes/mode_tracking.hpp"

#include "core/error.hpp"
#include "core/mode_tracker.hpp"

namespace fieldcast::fem {
namespace {

std::span<const double> span_of(const Eigen::VectorXd& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

}  // namespace

TrackedModes track_modes(const ModeCorrelation& correlation, std::span<const int> wanted) {
  if (wanted.empty()) return {};
  const auto before = span_of(correlation.reference_eigenvalues);
  const auto now = span_of(correlation.eigenvalues);
  const int highest = std::ranges::max(wanted);
  const int references = references_for(highest, before);
  ModeTracker tracker(references, static_cast<int>(now.size()));
  for (int i = 0; i < references; ++i) {
    for (int k = 0; k <= i; ++k) tracker.among(i, k) = correlation.among_reference(i, k);
    for (int j = 0; j < std::ssize(now); ++j) tracker.across(i, j) = correlation.across(i, j);
  }
  tracker.follow(before.first(references), now, highest);

  TrackedModes tracked{.beyond = tracker.undecided(), .loosely = tracker.loosely()};
  for (const int mode : wanted) {
    const int match = tracked.modes.emplace_back(tracker.tracked_mode(mode));
    const int rival = tracker.alternative(mode);
    if (match < 0) {
      tracked.lost = mode;
      tracked.beyond = true;
    } else if (rival < 0 || std::abs(now[rival] / now[match] - 1) > 1e-6) {
      tracked.doubtful = true;
    }
  }
  return tracked;
}

TrackedModes find_tracked_modes(std::span<const int> wanted, int count, int there,
                                std::vector<std::string>& notes,
                                const std::function<ModeCorrelation(int)>& find) {
  const int most = std::min(4 * count + 16, there);
  for (;; count = std::min(2 * count, most)) {
    auto tracked = track_modes(find(count), wanted);
    if (tracked.beyond && count < most) continue;
    if (tracked.lost)
      throw WorkError(
          "mode {} cannot be followed: none of the lowest {} modes here has any of its shape "
          "at the nominal inputs. Raise model.modes, or narrow the inputs' ranges.",
          *tracked.lost + 1, count);
    if (tracked.loosely)
      notes.emplace_back(
          "Modes within 2% of each other at the nominal inputs have mixed "
          "here, and were followed together, in order of frequency.");
    return tracked;
  }
}

Eigen::VectorXd continuation(const ModeCorrelation& correlation, int mode, int match) {
  const auto [first, size] = cluster_around(match, span_of(correlation.eigenvalues), equal_gap);
  Eigen::VectorXd mixture = Eigen::VectorXd::Zero(correlation.eigenvalues.size());
  mixture.segment(first, size) = correlation.across.row(mode).segment(first, size).normalized();
  return mixture;
}

}  // namespace fieldcast::fem
