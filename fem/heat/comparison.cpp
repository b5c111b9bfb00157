#include "fem/heat/comparison.hpp"

#include "fem/mesh/locator.hpp"

namespace fieldcast::fem::heat {

Comparison::Comparison(std::span<const Monitor> monitors, const Problem& coarse,
                       const Problem& fine, const StepSchedule& schedule,
                       std::span<const double> coarse_start, std::span<const double> fine_start,
                       Range seen)
    : monitors_(monitors),
      coarse_(coarse),
      fine_(fine),
      coarse_readings_(monitors, coarse, schedule, coarse_start),
      fine_readings_(monitors, fine, schedule, fine_start),
      seen_(seen) {
  const auto& subdomain = fine.subdomain();
  const Locator locator(*coarse.body->mesh);
  for (std::size_t i = 0; i < monitors.size(); ++i) {
    auto& cells = probe_cells_.emplace_back();
    for (const auto* probe : {&monitors[i].at, &monitors[i].minus})
      if (*probe) cells.push_back(locator.nearest((**probe)(coarse.inputs)).cell);
    auto& searched = searched_.emplace_back();
    if (monitors[i].search_sign() == 0) continue;
    std::vector<double> marks(subdomain.owned());
    for (const auto& entry : fine_readings_.weights(i)) marks[entry.first] = 1;
    for (const double mark : subdomain.gather(marks)) searched.push_back(mark > 0);
  }
  std::vector<double> marks(subdomain.owned());
  for (const int node : fine.loads.dirichlet_nodes()) marks[node] = 1;
  is_dirichlet_ = subdomain.gather(marks);
}

void Comparison::take(const State& coarse, const EulerStepper::Solution& fine,
                      std::span<const double> prolonged) {
  coarse_state_ = &coarse;
  fine_level_ = &fine;
  const auto& subdomain = fine_.subdomain();
  bounds_ = fine_.bounds();
  seen_.extend(bounds_.clamp(fine.state.range));
  scales_ = {temperature_span(fine_, seen_), fine.gross_flow, fine.gross_heat, fine.state.time};
  temperature_ = subdomain.gather(fine.state.temperature);
  difference_.resize(temperature_.size());
  for (std::size_t node = 0; node < difference_.size(); ++node)
    difference_[node] = temperature_[node] - prolonged[node];

  const int cells = coarse_.body->mesh->cells.size();
  spread_.resize(cells);
  roughness_.resize(cells);
  for (int c = 0; c < cells; ++c) {
    const auto nodes = fine_.body->nested->nodes_in(c);
    const auto count = static_cast<double>(nodes.size());
    double mean = 0;
    double squares = 0;
    for (const int node : nodes) {
      mean += difference_[node] / count;
      squares += difference_[node] * difference_[node] / count;
    }
    spread_[c] = static_cast<float>(std::sqrt(squares));
    roughness_[c] = static_cast<float>(std::sqrt(std::max(squares - mean * mean, 0.0)));
  }

  std::array<double, 2> sums{};
  for (const auto& block : fine_.body->blocks)
    for (int node = 0; node < subdomain.owned(); ++node) {
      sums[0] += std::abs(block.volumes[node] * difference_[subdomain.mesh_node(node)]);
      sums[1] += std::abs(block.volumes[node]);
    }
  subdomain.sum_in_place(sums);
  mean_difference_ = sums[0] / sums[1];
}

/// Brackets a spatial extreme. Each cell's extreme has an interval from the local differences
/// between the meshes; the body's lies between the largest lower bound and the largest upper bound.
void Comparison::bracket_extreme(std::size_t monitor, double margin,
                                 Observation& observation) const {
  const double sign = monitors_[monitor].search_sign();
  const double bound = sign > 0 ? bounds_.high : -bounds_.low;
  const double shown = sign * observation.value;
  double sure = -infinity;
  double possible = -infinity;
  std::vector<std::pair<int, Range>> peaks;
  for (int c = 0; c < std::ssize(spread_); ++c) {
    int peak = -1;
    for (const int node : fine_.body->nested->nodes_in(c))
      if (searched_[monitor][node] &&
          (peak < 0 || sign * temperature_[node] > sign * temperature_[peak]))
        peak = node;
    if (peak < 0) continue;
    const bool given =
        is_dirichlet_[peak] > 0 || (fine_.description.transient() && coarse_state_->time == 0);
    const double uncertainty =
        given ? 0 : margin * std::max(std::abs(difference_[peak]), 0.5 * spread_[c]);
    const double value = sign * temperature_[peak];
    const Range reach{std::min(value - uncertainty, bound), std::min(value + uncertainty, bound)};
    sure = std::max(sure, reach.low);
    possible = std::max(possible, reach.high);
    if (reach.high >= sure) peaks.emplace_back(c, reach);
  }
  observation.converged.extend(sign > 0 ? Range{sure, possible} : Range{-possible, -sure});
  for (const auto& [cell, reach] : peaks)
    if (reach.high > sure)
      observation.cells.emplace_back(
          cell, std::max(reach.high - shown, std::min(reach.span(), reach.high - sure)));
}

Observation Comparison::observe(std::size_t monitor) const {
  const Monitor& asked = monitors_[monitor];
  // Overshoots count as error, except in a maximum or minimum, which is clamped to the physical
  // bounds.
  const Range bounds = asked.search_sign() != 0 ? bounds_ : unbounded;
  const double coarse = coarse_readings_.read(monitor, *coarse_state_, bounds);
  const double fine = fine_readings_.read(monitor, fine_level_->state, bounds);
  const double change = std::abs(fine - coarse);
  Observation observation{.scale = scales_.of(asked, std::max(std::abs(coarse), std::abs(fine)))};
  // How far beyond the fine reading the converged one may lie, in terms of the change. Even an
  // error of the first order is halved, and needs only 1.
  const double margin = 2.25 * widening_for(change, observation.scale, 2) - 1;

  // Two meshes may agree on a reading by chance, but not on the whole field around it.
  double uncertainty = margin * change;
  for (const int cell : probe_cells_[monitor]) {
    uncertainty += 0.6 * spread_[cell];
    observation.cells.emplace_back(cell, spread_[cell]);
  }
  const bool is_given = !asked.reads_temperature() && change <= 1e-9 * observation.scale;
  if (!asked.at && asked.search_sign() == 0 && !is_given)
    uncertainty += 0.1 * observation.scale * mean_difference_ / scales_.span;

  const Range possible = !asked.reads_temperature() ? unbounded
                         : asked.minus              ? Range{-bounds_.span(), bounds_.span()}
                                                    : bounds_;
  observation.value = possible.clamp(coarse);
  observation.converged = possible.clamp(Range{fine - uncertainty, fine + uncertainty});
  if (asked.search_sign() != 0) bracket_extreme(monitor, margin, observation);
  return observation;
}

}  // namespace fieldcast::fem::heat
