#include <Eigen/Cholesky>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "fem/algebra/dense.hpp"
#include "fem/algebra/spectrum.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/system.hpp"
#include "rom/openfast/exports.hpp"

namespace fieldcast::rom {
namespace {

/// The structure under its own weight alone, with a rigid interface as its last attachment.
fem::Structure with_rigid_interface(const fem::Structure& given, const Json& interface) {
  constexpr double standard_gravity = 9.80665;
  fem::Structure structure =
      given.under({.gravity = fem::VectorExpression(
                       {Expression(), Expression(), Expression(-standard_gravity)}),
                   .tightens_bolts = false});
  structure.attachments.push_back(fem::Attachment::read_rigid_surface(
      Section::parse("on = " + interface.dump(), "--interface"), structure.inputs));
  return structure;
}

const fem::RigidBody& interface_of(const fem::Solid& solid) {
  const int node = solid.structure.attachments.back().on().nodes(solid.mesh, solid.inputs)[0];
  return *std::ranges::find_if(solid.unknowns.bodies(), [&](const fem::RigidBody& body) {
    return std::ranges::count(body.nodes, node) > 0;
  });
}

/// The static shapes in which the point `at` has each unit motion alone.
fem::Vectors constraint_modes(fem::System& system, const fem::Point& at) {
  const auto& solid = system.solid();
  const fem::Vectors loads = interface_of(solid).loads_at(at).share(solid.partition);
  const fem::Vectors deflections = system.solver().solve_each(loads, 1e-10);
  const Eigen::MatrixXd flexibility = fem::inner_products(loads, deflections, solid.partition);
  const Eigen::VectorXd scales = flexibility.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  if (!(fem::spectrum_of(scales.asDiagonal() * flexibility * scales.asDiagonal()).values[0] >
        1e-10))
    throw InputError({.key = "--interface"},
                     "cannot move and turn in all six ways. Remove its supports, and in a solid "
                     "name a face.");
  return deflections.lazyProduct(
      Eigen::MatrixXd(flexibility.llt().solve(Eigen::MatrixXd::Identity(6, 6))));
}

/// The lowest `count` eigenvalues of a small, restrained system.
Eigen::VectorXd lowest_eigenvalues(const Eigen::MatrixXd& stiffness, const Eigen::MatrixXd& mass,
                                   Eigen::Index count) {
  const Eigen::LLT<Eigen::MatrixXd> root(stiffness);
  const Eigen::MatrixXd half = root.matrixL().solve(mass).transpose();
  return fem::spectrum_of(root.matrixL().solve(half)).values.tail(count).reverse().cwiseInverse();
}

std::vector<double> in_hertz(const Eigen::VectorXd& eigenvalues) {
  const Eigen::VectorXd hertz = eigenvalues.unaryExpr(&fem::hertz_of);
  return {hertz.begin(), hertz.end()};
}

Json json_rows(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise()) rows.push_back(std::vector(row.begin(), row.end()));
  return rows;
}

}  // namespace

Json superelement(const fem::Structure& given, const Json& order) {
  constexpr std::string_view user = "A superelement";
  if (!given.units.is_si())
    throw InputError(given.section.place(),
                     "is not in SI units, which OpenFAST needs. Convert it.");
  given.require_modal_damping(user);
  given.damping.require_viscous(user);
  const auto structure = with_rigid_interface(given, order.at("interface"));
  const Request request{order.at("inputs").get<std::vector<double>>()};
  const fem::Solid whole(structure, request, MPI_COMM_SELF);
  whole.require_restraint(user);
  fem::System system(whole, {.repeats = 20});
  const fem::Vectors guyan =
      constraint_modes(system, fem::Point(order.at("at").get<std::array<double, 3>>().data()));

  const fem::Solid inside(structure, request, MPI_COMM_SELF, interface_of(whole).slots);
  const int wanted = std::min(order.at("modes").get<int>(), inside.elastic_modes());
  const auto fixed = wanted > 0 ? fem::System(inside, {}).modes(wanted, {}) : fem::Modes();
  const auto count = fixed.eigenvalues.size();
  fem::Vectors basis(guyan.rows(), 6 + count);
  basis.leftCols(6) = guyan;
  if (count > 0) basis.rightCols(count) = whole.unknowns.fit(inside.at_nodes(fixed.shapes));

  const auto projected = [&](const auto& matrix) -> Eigen::MatrixXd {
    fem::Vectors product;
    matrix.multiply(basis, product);
    const Eigen::MatrixXd both = fem::inner_products(basis, product, whole.partition);
    return (both + both.transpose()) / 2;
  };
  const auto& matrices = system.matrices();
  const Eigen::MatrixXd stiffness = projected(matrices.stiffness()),
                        mass = projected(matrices.mass());
  const auto rayleigh = structure.damping(request.inputs);
  Eigen::MatrixXd damping = rayleigh.mass * mass + rayleigh.stiffness * stiffness;
  for (int j = 0; j < count; ++j)
    damping(6 + j, 6 + j) +=
        2 * std::sqrt(fixed.eigenvalues[j]) *
        structure.damping.modal_ratio(request.inputs, fem::hertz_of(fixed.eigenvalues[j]));
  const auto softening =
      fem::softening_of(whole, fem::equilibrium(whole, system.solver()), matrices.stiffness());
  const auto full = system.modes(std::min(6, whole.elastic_modes()), {});
  return {{"at", order.at("at")},
          {"mass", json_rows(mass)},
          {"stiffness", json_rows(stiffness)},
          {"damping", json_rows(damping)},
          {"weight",
           json_rows(fem::inner_products(fem::Loading(whole).loads(), basis, whole.partition))},
          {"weight_stiffness", json_rows(-projected(softening))},
          {"fixed_interface_frequencies", in_hertz(fixed.eigenvalues)},
          {"frequencies", in_hertz(lowest_eigenvalues(stiffness, mass, full.eigenvalues.size()))},
          {"full_frequencies", in_hertz(full.eigenvalues)}};
}

}  // namespace fieldcast::rom
