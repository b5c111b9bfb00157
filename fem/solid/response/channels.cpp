#include "fem/solid/response/channels.hpp"

#include "fem/algebra/spectrum.hpp"
#include "fem/solid/elements/elements.hpp"

namespace fieldcast::fem {
namespace {

Vectors fields_in(const Vectors& shapes, const Eigen::MatrixXd& states) {
  Vectors fields(shapes.rows(), states.cols());
  combine(shapes, Vectors(states), fields);
  return fields;
}

/// The rows whose norm is a quantity, from those of its three or six components.
RowMatrix rows_for(const Quantity& quantity, const Eigen::Ref<const RowMatrix>& components) {
  if (quantity.component != Quantity::magnitude) return components.row(quantity.component);
  static const Matrix6 distortion = distortion_map();
  return components.rows() == 6 ? RowMatrix(distortion.lazyProduct(components))
                                : RowMatrix(components);
}

/// Gives the rows of a quantity under some `fields`, at each node and fibre that has it.
void for_each_nodal_channel(const Quantity& quantity, const Solid& solid, const Vectors& fields,
                            const auto& visit) {
  if (quantity.kind == Quantity::Kind::stress)
    return for_each_nodal_stress(solid, fields, quantity,
                                 [&](int node, int cell, const Stresses& stresses) {
                                   visit(node, cell, rows_for(quantity, stresses));
                                 });
  for_each_read_motion(quantity, solid, [&](int node, int cell, int slot) {
    visit(node, cell, rows_for(quantity, fields.middleRows<3>(3 * slot)));
  });
}

/// nodal_sizes() for each of some states. One pass over the cells serves several.
void for_each_state(const Quantity& quantity, const ResponseStatistic& statistic,
                    const Solid& solid, const Vectors& shapes,
                    std::span<const Eigen::MatrixXd> states, const auto& visit) {
  constexpr Eigen::Index most_fields = 24;
  while (!states.empty()) {
    const auto width = states[0].cols();
    const auto count =
        statistic.is_random() ? 1 : std::min<Eigen::Index>(most_fields / width, std::ssize(states));
    Eigen::MatrixXd all(shapes.cols(), count * width);
    for (int i = 0; i < count; ++i) all.middleCols(i * width, width) = states[i];
    std::vector found(count, NodalValues{Eigen::VectorXd::Zero(solid.mesh.node_count()),
                                         std::vector(solid.mesh.points.size(), -1)});
    for_each_nodal_channel(
        quantity, solid, fields_in(shapes, all), [&](int node, int cell, const RowMatrix& rows) {
          for (int i = 0; auto& [sizes, cells] : found) {
            const double size = statistic.size_of(rows.middleCols(width * i++, width));
            if (cells[node] >= 0 && size <= sizes[node]) continue;
            sizes[node] = size;
            cells[node] = cell;
          }
        });
    std::ranges::for_each(found, visit);
    states = states.subspan(count);
  }
}

/// The sites at which a quantity may be greatest.
std::vector<Site> candidate_sites(const Quantity& quantity, const ResponseStatistic& statistic,
                                  const Solid& solid, const Vectors& shapes,
                                  const SteadyVibration& vibration) {
  if (quantity.at) return {locate(quantity, solid, Locator(solid.mesh))};
  std::map<std::pair<int, int>, double> peaks;  // By cell and node.
  double highest = 0;
  for_each_state(quantity, statistic, solid, shapes,
                 statistic.candidate_states(vibration, solid.inputs),
                 [&](const NodalValues& sizes) {
                   const int node = sizes.extreme(quantity);
                   auto& peak = peaks[{sizes.cells[node], node}];
                   highest = std::max(highest, peak = std::max(peak, sizes.values[node]));
                 });
  std::vector<Site> sites;
  for (const auto& [place, size] : peaks)
    if (statistic.is_random() || size >= 0.7 * highest)
      sites.push_back(site_at_node(solid.mesh, place.first, place.second));
  return sites;
}

/// A channel for each fibre at a site. A round beam's start from the worst under the `guide`.
std::vector<ResponseStatistic::Channel> channels_at(const Quantity& quantity, const Solid& solid,
                                                    Site site, const Vectors& shapes,
                                                    const Vectors& guide) {
  Vectors components = Vectors::Zero(3, shapes.cols());
  if (quantity.kind != Quantity::Kind::stress) {
    for (const auto& [slot, weight] : site.motion(solid.layout(), quantity.of_section))
      components += weight.lazyProduct(shapes.middleRows<3>(3 * slot));
    return {rows_for(quantity, components)};
  }
  std::vector fibres{site.fibre.value_or(Fibre())};
  if (!site.fibre && site.location.cell >= solid.mesh.solid_count) {
    Elements elements(solid);
    auto& member = elements.member_at(site.location.cell);
    member.read(guide);
    fibres = fibres_for(quantity, member, site.location.shapes);
  }
  std::vector<ResponseStatistic::Channel> channels;
  for (const auto& fibre : fibres) {
    site.fibre = fibre;
    const StressGauge gauge(quantity, solid, site);
    inner_products(gauge.forces(fibre), shapes, components);
    channels.emplace_back(quantity.direction
                              ? RowMatrix(gauge(guide).strain_weights.transpose() * components)
                              : rows_for(quantity, components));
  }
  return channels;
}

}  // namespace

NodalValues nodal_sizes(const Quantity& quantity, const ResponseStatistic& statistic,
                        const Solid& solid, const Vectors& shapes, const Eigen::MatrixXd& state) {
  NodalValues found;
  for_each_state(quantity, statistic, solid, shapes, {&state, 1},
                 [&](NodalValues& sizes) { found = std::move(sizes); });
  return found;
}

double greatest_size(const Quantity& quantity, const ResponseStatistic& statistic,
                     const Solid& solid, const Vectors& shapes, const SteadyVibration& vibration) {
  double greatest = 0;
  for_each_state(
      quantity, statistic, solid, shapes, statistic.candidate_states(vibration, solid.inputs),
      [&](const NodalValues& sizes) { greatest = std::max(greatest, sizes.values.maxCoeff()); });
  return greatest;
}

WorstChannel::WorstChannel(const Quantity& quantity, const ResponseStatistic& statistic,
                           const Solid& solid, const Vectors& shapes,
                           const SteadyVibration& vibration) {
  const auto rank = [&](const auto& each) {
    return statistic.kind() == ResponseStatistic::Kind::damage ? each.value : each.size;
  };
  const auto try_site = [&](const Site& site, const Vectors& guide) {
    bool is_better = false;
    for (auto& other : channels_at(quantity, solid, site, shapes, guide)) {
      auto found = statistic(vibration, other, solid.inputs);
      // Of two faces that bend alike, the first counts, whatever the rounding.
      if (channel.size() > 0 && rank(found) <= (1 + 1e-6) * rank(measured)) continue;
      channel = std::move(other);
      measured = std::move(found);
      is_better = true;
    }
    if (!is_better) return false;
    const Eigen::MatrixXd state = statistic.state(vibration, measured.hertz, solid.inputs);
    const Eigen::MatrixXd product = channel.lazyProduct(state);
    instant = state * spectrum_of(product.transpose().lazyProduct(product)).vectors.rightCols<1>();
    return true;
  };
  for (const auto& site : candidate_sites(quantity, statistic, solid, shapes, vibration)) {
    const bool in_line =
        site.location.cell >= solid.mesh.first_line() && quantity.kind == Quantity::Kind::stress;
    if (try_site(site, solid.at_rest()) && in_line) try_site(site, fields_in(shapes, instant));
  }
}

}  // namespace fieldcast::fem
