#include <Eigen/Cholesky>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/mesh/locator.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/system.hpp"
#include "rom/openfast/exports.hpp"

namespace fieldcast::rom {
namespace {

/// ElastoDyn's powers of the height, and then those of the base's rigid motion.
constexpr std::array tower_powers{2, 3, 4, 5, 6, 0, 1};
constexpr int bending_powers = 5;

struct TowerSpan {
  double base, top;
  [[nodiscard]] double fraction(const fem::Point& point) const {
    return (point.z() - base) / (top - base);
  }
};

TowerSpan tower_span(const fem::Mesh& mesh, const Json& order) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const int node : mesh.cells.all_nodes()) {
    low = std::min(low, mesh.points[node].z());
    high = std::max(high, mesh.points[node].z());
  }
  const TowerSpan span{order.value("base", low), order.value("top", high)};
  const double margin = 1e-3 * (high - low);
  if (!(span.base >= low - margin && span.top <= high + margin && span.top > span.base))
    throw InputError({},
                     "the tower is to reach from z = {:g} to {:g}, but the model reaches from {:g} "
                     "to {:g}. Give a --base and a --top within that, with z up.",
                     span.base, span.top, low, high);
  return span;
}

bool is_clamped(const fem::Solid& solid, const TowerSpan& span, const fem::Vectors& shapes) {
  std::vector<int> nodes;
  for (int node = 0; node < solid.mesh.node_count(); ++node)
    if (std::abs(span.fraction(solid.mesh.points[node])) < 1e-6) nodes.push_back(node);
  return !nodes.empty() && std::ranges::all_of(solid.layout().slots_of(nodes), [&](int slot) {
    return shapes.middleRows<3>(3 * slot).isZero(0);
  });
}

/// The mass-weighted least-squares fits to the nodal `shapes`, without their rigid parts. There is
/// a column for each shape along x, and then for each along y.
Eigen::MatrixXd bending_polynomials(const fem::Solid& solid, const TowerSpan& span,
                                    const fem::Vectors& shapes) {
  const int count = is_clamped(solid, span, shapes) ? bending_powers : int{tower_powers.size()};
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
  Eigen::MatrixXd moments = Eigen::MatrixXd::Zero(count, 2 * shapes.cols());
  fem::Elements elements(solid);
  for (int c = 0; c < solid.mesh.cells.size(); ++c) {
    const auto& element = elements.at(c);
    const Eigen::VectorXd masses = element.point_masses();
    for (int q = 0; q < masses.size(); ++q) {
      const double height = span.fraction(element.values().position(q));
      if (height < 0 || height > 1) continue;
      Eigen::VectorXd powers(count);
      for (int k = 0; k < count; ++k) powers[k] = std::pow(height, tower_powers[k]);
      fem::Vectors moved = fem::Vectors::Zero(3, shapes.cols());
      for (const auto& [slot, weight] :
           solid.layout().displacement_in(c, element.values().shapes(q)))
        moved += weight.lazyProduct(shapes.middleRows<3>(3 * slot));
      normal += masses[q] * powers * powers.transpose();
      moments += masses[q] * powers * Eigen::RowVectorXd::Map(moved.data(), moments.cols());
    }
  }
  const Eigen::LLT<Eigen::MatrixXd> factor(normal);
  if (factor.info() != Eigen::Success || factor.rcond() < 1e-12)
    throw InputError({},
                     "the tower has too few cells with mass to fit its modes. Use a finer mesh.");
  return factor.solve(moments).topRows(bending_powers);
}

/// The integral of the square of a polynomial's second derivative.
double squared_curvature(const Eigen::VectorXd& coefficients) {
  double sum = 0;
  for (int k = 2; k <= 6; ++k)
    for (int l = 2; l <= 6; ++l)
      sum += coefficients[k - 2] * coefficients[l - 2] * k * (k - 1) * l * (l - 1) / (k + l - 3);
  return sum;
}

/// The first two modes that bend the tower along an `axis`, or fewer if more modes are needed to
/// tell. The first counts however much of its energy the foundation takes. Each bends the tower
/// more than the modes near it, which twist it, oval it or move its base.
std::vector<int> bending_modes(const Eigen::MatrixXd& polynomials,
                               const Eigen::VectorXd& eigenvalues, int axis, bool are_all) {
  const auto count = static_cast<int>(eigenvalues.size());
  // It is in proportion to the share of a mode's energy that bends the tower.
  Eigen::VectorXd shares(count);
  for (int mode = 0; mode < count; ++mode) {
    const double own = squared_curvature(polynomials.col(axis * count + mode));
    const double other = squared_curvature(polynomials.col((1 - axis) * count + mode));
    // Equal modes may lie in any two directions.
    shares[mode] = own > 0.9 * other ? (own + other) / eigenvalues[mode] : 0;
  }
  std::vector<int> found;
  for (int mode = 0; const double least : {1e-3, 0.15}) {
    while (mode < count && shares[mode] <= least * shares.maxCoeff()) ++mode;
    if (mode == count) break;
    int best = mode;
    for (const double reach = 2.5 * eigenvalues[mode]; mode < count && eigenvalues[mode] < reach;
         ++mode)
      if (shares[mode] > 1.05 * shares[best]) best = mode;
    if (mode < count || are_all) found.push_back(best);
  }
  return found;
}

}  // namespace

Json tower_modes(const fem::Structure& structure, const Json& order) {
  constexpr int most_modes = 160;
  const fem::Solid solid(structure, {order.at("inputs").get<std::vector<double>>()}, MPI_COMM_SELF);
  solid.require_restraint("A tower for ElastoDyn");
  const auto span = tower_span(solid.mesh, order);
  fem::System system(solid, {.prestress = structure.loaded()});
  for (int count = 10; count <= most_modes; count *= 2) {
    const auto modes = system.modes(std::min(count, solid.elastic_modes()), {});
    const auto polynomials = bending_polynomials(solid, span, solid.at_nodes(modes.shapes));
    const bool is_last = count == most_modes || count >= solid.elastic_modes();
    Json found = Json::array();
    for (const int axis : {0, 1})
      for (int rank = 1;
           const int mode : bending_modes(polynomials, modes.eigenvalues, axis, is_last)) {
        const Eigen::VectorXd own = polynomials.col(axis * modes.eigenvalues.size() + mode);
        const Eigen::VectorXd unit = own / own.sum();
        if (!(unit.cwiseAbs().maxCoeff() < 1e7))
          throw WorkError("the top stands still in mode {}, which ElastoDyn cannot take.",
                          mode + 1);
        found.push_back({{"name", fmt::format("Tw{}M{}Sh", axis == 0 ? "FA" : "SS", rank++)},
                         {"mode", mode + 1},
                         {"frequency", fem::hertz_of(modes.eigenvalues[mode])},
                         {"coefficients", std::vector(unit.begin(), unit.end())}});
      }
    if (found.size() == 4) return {{"base", span.base}, {"top", span.top}, {"modes", found}};
  }
  throw WorkError(
      "the lowest {} modes do not bend the tower twice along each of x and y. Check that z is up.",
      most_modes);
}

}  // namespace fieldcast::rom
