#include "rom/components/craig_bampton.hpp"

#include <algorithm>
#include <numeric>

#include "fem/algebra/basis.hpp"
#include "fem/algebra/spectrum.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/system.hpp"
#include "rom/sensor_rows.hpp"

namespace fieldcast::rom {
namespace {

using Eigen::MatrixXd;
using fem::Vectors;

/// The interface modes: a POD of the traces of `motions`, and zero off the interface.
Vectors interface_motions(const Parts::Interface& interface, const Vectors& motions) {
  std::vector<int> rows;
  for (const int dof_block : interface.dof_blocks)
    for (int i = 0; i < 3; ++i) rows.push_back(3 * dof_block + i);
  const Vectors traces = motions(rows, Eigen::all);
  Vectors products;
  fem::inner_products(traces, traces, products);
  const auto [squares, mixtures] = fem::spectrum_of(products);
  const auto kept = (squares.array() > 1e-12 * squares.maxCoeff()).count();
  Vectors basis(traces.rows(), kept);
  fem::combine(traces,
               Vectors(mixtures.rightCols(kept) *
                       squares.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal()),
               basis);
  Vectors result = Vectors::Zero(motions.rows(), kept);
  result(rows, Eigen::all) = basis;
  return result;
}

/// The whole structure's matrices, load and sensor rows, projected on a basis.
struct ProjectedSystem {
  MatrixXd stiffness;
  MatrixXd mass;
  MatrixXd load;
  MatrixXd rows;
};

ProjectedSystem project_on(const fem::System& system, const Vectors& shapes,
                           std::span<const fem::Quantity> gauges) {
  const auto& solid = system.solid();
  const Vectors share = solid.partition.share_of(shapes);
  const auto between = [&](const auto& matrix) -> MatrixXd {
    Vectors product;
    matrix.multiply(fem::padded(share), product);
    return fem::inner_products(share, product.leftCols(share.cols()), solid.partition);
  };
  const Vectors nodal = solid.at_nodes(share);
  std::vector<double> rows;
  for (const auto& gauge : gauges)
    std::ranges::copy(sensor_rows(gauge, solid, nodal), std::back_inserter(rows));
  return {between(system.matrices().stiffness()), between(system.matrices().mass()),
          fem::inner_products(fem::Loading(solid).loads(), share, solid.partition),
          Vectors::Map(rows.data(), std::ssize(rows) / share.cols(), share.cols())};
}

Variant as_variant(const Parts::State& state, const ProjectedSystem& terms) {
  const Vectors rows = terms.rows;
  Variant variant{.name = state.name,
                  .prior = state.prior,
                  .load = {terms.load.data(), terms.load.data() + terms.load.size()},
                  .rows = {rows.data(), rows.data() + rows.size()}};
  for (int i = 0; i < terms.mass.rows(); ++i) {
    for (int j = 0; j <= i; ++j) {
      variant.stiffness.push_back(terms.stiffness(i, j));
      variant.mass.push_back(terms.mass(i, j));
    }
  }
  return variant;
}

/// Nodal forces whose generalised `loads` these are.
Vectors nodal_forces(const fem::Solid& solid, const Vectors& loads) {
  const auto& unknowns = solid.unknowns;
  Vectors forces = solid.at_rest(loads.cols());
  for (int block = 0; block < unknowns.block_count(); ++block)
    if (const int slot = unknowns.slot_of(block); slot >= 0)
      forces.middleRows<3>(3 * slot) = loads.middleRows<3>(3 * block);
  for (const auto& body : unknowns.bodies()) {
    const Vectors own =
        body.forces.values * (body.freedom * loads.middleRows<6>(3 * body.first_unknown));
    for (int i = 0; const int slot : body.slots)
      forces.middleRows<3>(3 * slot) += own.middleRows<3>(3 * i++);
  }
  return forces;
}

/// A part's constraint modes, followed by `count` fixed-interface modes. If the part is loaded, the
/// last of those is replaced by a residual vector for its static deflection.
Vectors part_shapes(const fem::System& whole, const fem::Solid& inside, const Vectors& interfaces,
                    int count) {
  const auto& partition = whole.solid().partition;
  const auto moved = interfaces.cols();
  Vectors forces;
  whole.matrices().stiffness().multiply(partition.share_of(interfaces), forces);
  Vectors loads(forces.rows(), moved + 1);
  loads << -forces, fem::Loading(whole.solid()).loads();
  loads = inside.unknowns.loads(nodal_forces(whole.solid(), partition.gather(loads)));

  fem::System system(inside, {.repeats = static_cast<int>(moved)});
  const Vectors deflections = system.solver().solve_each(inside.partition.share_of(loads), 1e-9);
  const Vectors modes = system.modes(count, {}).shapes;
  fem::Basis basis(system.matrices().stiffness(), Vectors(modes.rows(), 0));
  basis.extend(modes.leftCols(count - 1));
  if (basis.extend(deflections.rightCols(1)) == 0) basis.extend(modes.rightCols(1));

  Vectors own(modes.rows(), moved + count);
  own << deflections.leftCols(moved), basis.vectors();
  Vectors shapes = whole.solid().unknowns.fit(inside.at_nodes(own));
  shapes.leftCols(moved) += interfaces;
  return shapes;
}

}  // namespace

// A part's interior unknowns affect only its own cells. Its contribution is therefore the whole
// structure projected on its basis, minus the pristine structure projected on the interface modes.
void reduce_components(const Parts& parts, const Vectors& motions, int modes,
                       std::span<const fem::Quantity> gauges, ComponentLibrary& library) {
  std::vector<std::vector<std::size_t>> touched(parts.list().size());
  Vectors interfaces(motions.rows(), 0);
  for (const auto& interface : parts.interfaces()) {
    const Vectors own = interface_motions(interface, motions);
    for (const int part : interface.parts)
      for (int i = 0; i < own.cols(); ++i) touched[part].push_back(interfaces.cols() + i);
    interfaces.conservativeResize(Eigen::NoChange, interfaces.cols() + own.cols());
    interfaces.rightCols(own.cols()) = own;
  }
  const std::vector<std::size_t> pristine(parts.list().size());
  const auto intact = parts.whole(pristine);
  const ProjectedSystem joints = project_on(fem::System(intact, {}), interfaces, gauges);
  library.size = interfaces.cols();
  library.joints = {
      "joints", std::vector<std::size_t>(library.size), {as_variant({"pristine"}, joints)}};
  std::iota(library.joints.coordinates.begin(), library.joints.coordinates.end(), 0);
  library.components.clear();

  for (int part = 0; part < std::ssize(parts.list()); ++part) {
    const auto& own = touched[part];
    const auto moved = std::ssize(own);
    auto& component = library.components.emplace_back(Component{parts.list()[part].name, own});
    auto states = pristine;
    int count = modes;
    for (const auto& state : parts.list()[part].states) {
      const auto whole = parts.whole(states);
      const auto inside = parts.inside(part, states);
      count = std::min(modes, static_cast<int>(inside.unknowns.count()));
      const fem::System system(whole, {});
      auto terms = project_on(
          system, part_shapes(system, inside, interfaces(Eigen::all, own), count), gauges);
      terms.stiffness.topLeftCorner(moved, moved) -= joints.stiffness(own, own);
      terms.mass.topLeftCorner(moved, moved) -= joints.mass(own, own);
      terms.load.leftCols(moved) -= joints.load(Eigen::all, own);
      terms.rows.leftCols(moved) -= joints.rows(Eigen::all, own);
      component.variants.push_back(as_variant(state, terms));
      ++states[part];
    }
    for (int i = 0; i < count; ++i) component.coordinates.push_back(library.size++);
  }
}

}  // namespace fieldcast::rom
