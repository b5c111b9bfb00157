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

/// The integral of the product of two polynomials' second derivatives.
double curvature_product(const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  double sum = 0;
  for (int k = 2; k <= 6; ++k)
    for (int l = 2; l <= 6; ++l)
      sum += a[k - 2] * b[l - 2] * k * (k - 1) * l * (l - 1) / (k + l - 3);
  return sum;
}

/// The first two modes that bend the tower along an `axis`, or fewer if more modes are needed to
/// tell. The first is the lowest, however much of its energy the foundation takes. The second bends
/// the tower into another shape, and more than the modes near it, which twist it or move its base.
std::vector<int> bending_modes(const Eigen::MatrixXd& polynomials,
                               const Eigen::VectorXd& eigenvalues, int axis, bool are_all) {
  const auto count = static_cast<int>(eigenvalues.size());
  const auto product = [&](int along, int a, int b) {
    return curvature_product(polynomials.col(along * count + a),
                             polynomials.col(along * count + b));
  };
  // It is in proportion to the share of a mode's energy that bends the tower.
  Eigen::VectorXd shares(count);
  for (int mode = 0; mode < count; ++mode) {
    const double own = product(axis, mode, mode), other = product(1 - axis, mode, mode);
    // Equal modes may lie in any two directions.
    shares[mode] = own > 0.9 * other ? (own + other) / eigenvalues[mode] : 0;
  }
  const double most = shares.maxCoeff();
  int first = 0;
  while (shares[first] < 1e-3 * most) ++first;
  int second = -1;
  double reach = HUGE_VAL;
  for (int mode = first + 1; mode < count; ++mode) {
    if (eigenvalues[mode] > reach) return {first, second};
    if (shares[mode] <= std::max(0.25 * shares[first], 0.02 * most) ||
        std::pow(product(axis, first, mode), 2) >
            0.72 * product(axis, first, first) * product(axis, mode, mode))
      continue;
    reach = std::min(reach, 2.5 * eigenvalues[mode]);
    if (second < 0 || shares[mode] > 1.05 * shares[second]) second = mode;
  }
  return are_all && second >= 0 ? std::vector{first, second} : std::vector{first};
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
