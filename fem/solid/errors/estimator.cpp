#include "fem/solid/errors/estimator.hpp"

#include <algorithm>

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/errors/between_nodes.hpp"
#include "fem/solid/errors/cell_masks.hpp"
#include "fem/solid/errors/hidden_sag.hpp"
#include "fem/solid/errors/nodal_doubt.hpp"
#include "fem/solid/errors/unresolved.hpp"

namespace fieldcast::fem {
namespace {

/// The safety factor that turns a local stress's estimate into a 95% error band.
constexpr double local_safety = 1.1;
/// A stress output's adjoint changes sign around its location, so more of the cell errors cancel.
constexpr double stress_share = 0.6;

/// At least this fraction of the geometry error counts, even where its signs cancel, as in a tube.
constexpr double uncancelled_gaps = 0.05;

/// The relative error that the quadrature of a tie leaves in the stresses beside it.
constexpr double mortar_error = 1e-3;

/// An output that is nearly zero is judged against this share of what is typical of its kind.
constexpr double least_of_typical = 0.1;

/// The fraction of a signed sum that survives cancellation.
double uncancelled_share(const Eigen::VectorXd& terms) {
  const double whole = terms.cwiseAbs().sum();
  return whole > 0 ? std::abs(terms.sum()) / whole + uncancelled_gaps : 0;
}

/// For each cell, whether it lies within that many `rings` of neighbours of one `cell`.
Eigen::VectorXd cells_around(const Mesh& mesh, int cell, int rings) {
  Eigen::VectorXd within = Eigen::VectorXd::Unit(mesh.cells.size(), cell);
  std::vector<bool> reached(mesh.points.size());
  for (int ring = 0; ring < rings; ++ring) {
    for (int c = 0; c < mesh.cells.size(); ++c)
      if (within[c] > 0)
        for (const int node : mesh.cells[c].corners()) reached[node] = true;
    within = cells_touching(mesh, [&](int node) { return reached[node]; });
  }
  return within;
}

/// The energy that round-off may add to each cell. A rounded stiffness matrix no longer lets a cell
/// translate freely, and in a slender body that outweighs the true bending energy.
RowMatrix round_off(const Mesh& mesh, const Vectors& fields, const CellEnergies& energies) {
  constexpr double per_stiffness = 10 * std::numeric_limits<double>::epsilon();
  RowMatrix squares = RowMatrix::Zero(mesh.cells.size(), fields.cols());
  squares.bottomRows(energies.rounding.rows()) = energies.rounding;
  for (int c = 0; c < mesh.solid_count; ++c) {
    const auto corners = mesh.cells[c].corners();
    for (const int node : corners)
      squares.row(c) += fields.middleRows<3>(3 * node).colwise().squaredNorm();
    squares.row(c) *= per_stiffness * energies.moduli[c] * energies.volumes[c] /
                      std::pow(energies.depths[c], 2) / static_cast<double>(corners.size());
  }
  return squares;
}

/// For each cell, 1 if it is a solid with no neighbour and no free node. Recovery has nothing to
/// compare its stresses with.
Eigen::VectorXd unchecked_cells(const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  const auto is_free = [&](int node) { return !solid.unknowns.constrained(node).all(); };
  std::vector<int> sizes(mesh.part_count);
  for (int c = 0; c < mesh.solid_count; ++c) ++sizes[mesh.part_of_cell[c]];
  Eigen::VectorXd unchecked = Eigen::VectorXd::Zero(mesh.cells.size());
  for (int c = 0; c < mesh.solid_count; ++c)
    if (sizes[mesh.part_of_cell[c]] == 1 && std::ranges::none_of(mesh.cells[c].nodes, is_free))
      unchecked[c] = 1;
  return unchecked;
}

/// A bound, for each cell, on the work that the loads' quadrature error does on a field.
Eigen::VectorXd work_of(const MissedLoads& missed, const Mesh& mesh, const Vectors& fields,
                        const CellEnergies& energies, int column) {
  return missed.forces.cwiseProduct(greatest_moves(mesh, fields, column, missed.forces)) +
         missed.energies.cwiseProduct(energies.field.col(column)).cwiseSqrt();
}

/// Twice the energy in the springs, under a nodal vector.
double spring_energy(const Solid& solid, const Vectors& field) {
  double sum = 0;
  for (const auto& joint : solid.unknowns.joints()) {
    const Vector6 motion = joint.motion(field);
    sum += motion.dot(joint.stiffness * motion);
  }
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments) {
      const Vector6 motion = body.frame.at(attachment.point) * mean_motion(body.forces, field);
      sum += motion.dot(attachment.stiffness * motion);
    }
  return sum;
}

/// Each cell's error, as a share of the energy of the whole field, with that of any `springs`.
Eigen::VectorXd relative_errors(const CellEnergies& energies, int column, double springs) {
  const Eigen::VectorXd errors = energies.whole_error(column);
  const double whole = energies.field.col(column).sum() + springs;
  return errors / std::max({whole, errors.sum(), std::numeric_limits<double>::min()});
}

/// For each cell, 1 if a quantity is read in it, and otherwise 0.
Eigen::VectorXd cells_of(const Quantity& quantity, const Solid& solid) {
  Eigen::VectorXd chosen(solid.mesh.cells.size());
  std::ranges::copy(readable_cells(quantity, solid), chosen.begin());
  return chosen;
}

/// An extreme may lie within any cell that it reads. A value at a point sags only between the
/// nodes.
void allow_for_sag(const HiddenSag& sag, const Quantity& quantity,
                   const OutputFunctional& functional, const Solid& solid, OutputError& error) {
  const bool moves = quantity.kind == Quantity::Kind::displacement;
  if ((!moves && quantity.kind != Quantity::Kind::stress) || quantity.of_section ||
      sag.energies.isZero(0))
    return;
  const auto& place = functional.location;
  if (quantity.on) return;
  Eigen::VectorXd read = cells_of(quantity, solid);
  if (quantity.at)
    read.setZero()[place.cell] = moves ? std::min(1.0, 2 * (1 - place.shapes.maxCoeff())) : 1;
  widen_to((moves ? 1 : functional.per_stress) *
               (moves ? sag.deflections : sag.stresses).cwiseProduct(read),
           error);
}

}  // namespace

void widen_to(const Eigen::ArrayXd& changes, OutputError& error) {
  const double excess = changes.maxCoeff() - error.band.half_width;
  if (excess <= 0) return;
  const Eigen::ArrayXd beyond = (changes - error.band.half_width).max(0);
  error.indicators.shares += (excess / beyond.sum() * beyond).matrix();
  error.band.half_width += excess;
}

ErrorEstimates estimates_of(std::vector<OutputError> errors) {
  ErrorEstimates estimates;
  for (auto& error : errors) {
    estimates.bands.push_back(error.band);
    estimates.indicators.push_back(std::move(error.indicators));
  }
  return estimates;
}

ErrorEstimator::ErrorEstimator(const Solid& solid)
    : solid_(solid),
      surface_(solid.mesh),
      places_(singular_places(solid, surface_)),
      missing_volumes_(surface_.missing_volumes()) {
  Elements elements(solid);
  const Eigen::VectorXd outlines = missed_outlines(solid.mesh);
  for (int c = solid.mesh.solid_count; c < solid.mesh.cells.size(); ++c) {
    const auto& member = elements.member_at(c);
    missing_volumes_[c] =
        member.geometry_error() * member.volume() + outlines[c] * member.section(0).size;
  }
}

CellEnergies ErrorEstimator::energies(const Vectors& displacements,
                                      std::span<const Excitation> causes) const {
  auto energies = recover(solid_, surface_, displacements, causes);
  const Eigen::VectorXd missed =
      missed_stiffness(solid_, surface_) + 0.25 * unchecked_cells(solid_);
  const Eigen::VectorXd gaps = missing_volumes_.cwiseQuotient(energies.volumes);
  const RowMatrix rounded = round_off(solid_.mesh, displacements, energies);
  energies.unseen = missed.asDiagonal() * energies.field + rounded;
  energies.round_off = rounded.colwise().sum();
  const Eigen::VectorXd springs =
      missed_surface_terms(solid_, surface_, SurfaceTerm::Kind::foundation);
  const Eigen::VectorXd masses =
      missed_surface_terms(solid_, surface_, SurfaceTerm::Kind::added_mass);
  for (int j = 0; j < displacements.cols(); ++j) {
    const Eigen::VectorXd spread = springs + causes[j].eigenvalue * masses;
    energies.unseen.col(j) +=
        spread.cwiseProduct(greatest_moves(solid_.mesh, displacements, j, spread).cwiseAbs2());
    const Eigen::VectorXd lost = gaps.cwiseProduct(energies.field.col(j));
    energies.unseen.col(j) += uncancelled_share(lost) * lost.cwiseAbs();
  }
  return energies;
}

OutputError ErrorEstimator::summed(Eigen::VectorXd shares, double scale) const {
  shares *= sum_safety;
  const Eigen::VectorXd concentrated = cells_touching(
      solid_.mesh, [&](int node) { return places_[node] == Singularity::concentrated; });
  const auto& structure = solid_.structure;
  return {{.half_width = shares.sum() + 10 * structure.solver.tolerance * scale,
           .tolerance = structure.geometry.tolerance() * scale,
           // Supports that only stop rigid motion, and loads far from the output, do no harm.
           .singular = shares.dot(concentrated) > std::max(shares.sum() / 3, 0.005 * scale)},
          {std::move(shares)}};
}

OutputError ErrorEstimator::of_mass(const Quantity& quantity, double mass) const {
  const Mesh& mesh = solid_.mesh;
  const Eigen::VectorXd chosen = cells_of(quantity, solid_);
  Eigen::VectorXd missing = missing_volumes_.cwiseProduct(chosen);
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (missing[c] != 0)
      missing[c] *= (*solid_.material(c).density)(solid_.inputs,
                                                  locals_at(centre_of(mesh.cells[c], mesh.points)));
  auto error = summed(
      uncancelled_share(missing) * missing.cwiseAbs() + missed_masses(solid_).cwiseProduct(chosen),
      mass);
  error.band.singular = false;
  return error;
}

/// The energy of a region also depends on how the load is shared between it and the rest.
OutputError ErrorEstimator::of_energy(const Quantity& quantity, double energy,
                                      const CellEnergies& energies,
                                      const Eigen::VectorXd& missed_work) const {
  const Eigen::VectorXd chosen = cells_of(quantity, solid_);
  const double whole = std::max(energies.field.col(0).sum() / 2, energy);
  const double share = whole > 0 ? energy / whole : 0;
  Eigen::VectorXd shares = energies.whole_error(0).cwiseProduct(chosen) / 2 + share * missed_work;
  if (quantity.region) shares += std::sqrt(share * (1 - share)) * energies.whole_error(0) / 2;
  return summed(shares, std::max(energy, least_of_typical * whole * chosen.dot(energies.volumes) /
                                             energies.volumes.sum()));
}

void ErrorEstimator::add_local_error(OutputError& error, const OutputFunctional& functional,
                                     double size, const CellEnergies& energies, int column) const {
  const Mesh& mesh = solid_.mesh;
  const Eigen::ArrayXd noise = noise_at_nodes(mesh, functional, energies, column);
  error.band.half_width += functional.jump;
  // Cells that are far too coarse for a peak also underestimate their own error.
  const Eigen::ArrayXd doubt =
      (noise * corner_factors(mesh, surface_, energies.depths))
          .max(hidden_peaks(mesh, surface_, missing_volumes_) *
               (functional.sizes.size() > 0 ? functional.sizes.array().eval()
                                            : Eigen::ArrayXd::Constant(noise.size(), size).eval()));
  const Eigen::ArrayXd reach =
      local_safety * doubt * (1 + 2 * (doubt / std::max(size, 1e-300)).min(1));
  // A geometric singularity with smooth stresses around it is not excited by these loads.
  const auto grows = [&](int node) {
    return places_[node] != Singularity::none && noise[node] > 0.005 * size;
  };

  auto& local = error.indicators.local;
  if (functional.sizes.size() == 0) {
    const auto nodes = mesh.cells[functional.location.cell].nodes;
    const Eigen::VectorXd weights = functional.location.shapes.cwiseAbs();
    double mean = 0;
    bool on_singularity = true;
    for (int a = 0; a < weights.size(); ++a) {
      mean += weights[a] * reach[nodes[a]] / weights.sum();
      on_singularity = on_singularity && (weights[a] < 1e-3 || grows(nodes[a]));
    }
    local = mean * cells_around(mesh, functional.location.cell, 1);
    error.band.singular = on_singularity;
  } else {
    // The true peak may lie at any node whose own band reaches above this one.
    const double peak = functional.sizes.maxCoeff();
    // A node that does not have the quantity has a size of zero.
    const Eigen::ArrayXd excess = (functional.sizes.array() >= 1e-30 * peak)
                                      .select((functional.sizes.array() + reach - peak).max(0), 0);
    local.resize(mesh.cells.size());
    for (int c = 0; c < mesh.cells.size(); ++c) local[c] = excess(mesh.cells[c].nodes).maxCoeff();
    error.band.singular = false;
    for (int node = 0; node < mesh.node_count(); ++node)
      if (grows(node) &&
          functional.sizes[node] > (places_[node] == Singularity::weak ? 0.8 : 0.4) * peak)
        error.band.singular = true;
  }
  error.band.half_width += local.maxCoeff();
}

OutputError ErrorEstimator::judge(const Quantity& quantity, double value,
                                  const OutputFunctional& functional, const CellEnergies& energies,
                                  int column, Eigen::VectorXd shares) const {
  // An extreme is read at the nodes, but may lie between them.
  int peak_cell = 0;
  const double overshoot = functional.sizes.size() > 0
                               ? overshoots(solid_.mesh, functional.sizes).maxCoeff(&peak_cell)
                               : 0;
  if (quantity.kind == Quantity::Kind::displacement) {
    shares[functional.location.cell] += error_within_line(solid_, functional, energies, column);
    shares[peak_cell] += overshoot;
  }
  if (quantity.is_cut()) shares = shares.cwiseProduct(functional.counted) + functional.doubts;
  if (quantity.kind != Quantity::Kind::stress)
    return summed(std::move(shares),
                  std::max(std::abs(value), least_of_typical * functional.typical));
  const double typical =
      functional.of_section
          ? 2 * least_of_typical * functional.typical
          : functional.per_stress *
                std::sqrt(energies.field.col(column).dot(energies.moduli) / energies.volumes.sum());
  const double scale = std::max(std::abs(value), typical / 2);
  // The cells around the output's location count in its local error instead.
  const int rings = functional.location.cell < solid_.mesh.first_line() ? 2 : 0;
  shares.array() *=
      stress_share * (1 - cells_around(solid_.mesh, functional.location.cell, rings).array());
  // A solid's local error covers that already.
  if (peak_cell >= solid_.mesh.solid_count) shares[peak_cell] += overshoot;
  auto error = summed(std::move(shares), scale);
  // Round-off acts as a load on the whole body, which a stress's local adjoint does not weigh.
  if (const double rounded = energies.round_off[column]; rounded > 0)
    error.band.half_width +=
        sum_safety * scale * rounded / std::max(energies.field.col(column).sum(), rounded);
  const auto is_tied = [&](int node) {
    return !solid_.structure.ties.empty() &&
           solid_.unknowns.constrained(node) != solid_.unknowns.fixed(node);
  };
  if (std::ranges::any_of(solid_.mesh.cells[functional.location.cell].nodes, is_tied))
    error.band.half_width += mortar_error * scale;
  add_local_error(error, functional, scale, energies, column);
  return error;
}

std::vector<OutputError> ErrorEstimator::of_equilibrium(std::span<const Quantity> quantities,
                                                        std::span<const double> values,
                                                        const Vectors& displacements,
                                                        const AdjointSolver& solve_adjoint) const {
  const Locator locator(solid_.mesh);
  std::vector<OutputFunctional> functionals;
  std::vector<int> solved;
  for (const auto& quantity : quantities) {
    if (quantity.kind != Quantity::Kind::mass && quantity.kind != Quantity::Kind::energy)
      solved.push_back(static_cast<int>(functionals.size()));
    functionals.emplace_back(quantity, solid_, locator, displacements);
  }
  const auto count = std::ssize(solved);
  Vectors fields(displacements.rows(), 1 + count);
  fields.col(0) = displacements;
  for (int j = 0; j < count; ++j) fields.col(1 + j) = functionals[solved[j]].forces;
  if (count > 0) fields.rightCols(count) = solve_adjoint(fields.rightCols(count));
  for (int j = 0; j < count; ++j)
    if (const auto& lifting = functionals[solved[j]].lifting; lifting.size() > 0)
      fields.col(1 + j) -= lifting;

  std::vector<Excitation> causes{{.load_time = 0}};
  for (const int i : solved) causes.push_back(functionals[i].excitation);
  const auto cells = energies(fields, causes);
  auto missed = missed_loads(solid_, surface_, 0);
  const HiddenSag sag(solid_, surface_, 0);
  missed.energies += sag.energies;
  std::vector<OutputError> errors;
  for (int i = 0, column = 1; i < std::ssize(quantities); ++i) {
    if (quantities[i].kind == Quantity::Kind::mass) {
      errors.push_back(of_mass(quantities[i], values[i]));
      continue;
    }
    if (quantities[i].kind == Quantity::Kind::energy) {
      errors.push_back(of_energy(quantities[i], values[i], cells,
                                 sag.energies + work_of(missed, solid_.mesh, fields, cells, 0)));
      continue;
    }
    const Eigen::VectorXd products = cells.error_work(0, column);
    errors.push_back(judge(quantities[i], values[i], functionals[i], cells, 0,
                           products + work_of(missed, solid_.mesh, fields, cells, column++)));
    allow_for_sag(sag, quantities[i], functionals[i], solid_, errors.back());
  }
  return errors;
}

ErrorEstimator::OfMotion ErrorEstimator::of_motion(std::span<const Quantity> quantities,
                                                   std::span<const Instant> instants,
                                                   const Vectors& free_shapes) const {
  const Locator locator(solid_.mesh);
  const auto count = static_cast<int>(instants.size());
  Vectors fields(free_shapes.rows(), 2 * count);
  fields.rightCols(count) = free_shapes;
  std::vector<Excitation> causes;
  for (const auto& instant : instants) {
    fields.col(std::ssize(causes)) = instant.displacements;
    causes.push_back({.load_time = instant.time,
                      .eigenvalue = instant.eigenvalue,
                      .load_share = instant.load_share});
  }
  causes.resize(2 * instants.size());
  const auto cells = energies(fields, causes);
  OfMotion result;
  for (int i = 0; i < std::ssize(quantities); ++i) {
    const auto& [time, value, displacements, load_share, eigenvalue] = instants[i];
    if (quantities[i].kind == Quantity::Kind::mass) {
      result.errors.push_back(of_mass(quantities[i], value));
      continue;
    }
    // Springs dilute the error of a motion, but not that of a stress.
    const auto relative_with = [&](bool springs) {
      const auto of = [&](int j) {
        return relative_errors(cells, j, springs ? spring_energy(solid_, fields.col(j)) : 0);
      };
      const auto forced = of(i), free = of(count + i);
      return free.sum() > forced.sum() ? free : forced;
    };
    Eigen::VectorXd missed = Eigen::VectorXd::Zero(solid_.mesh.cells.size());
    if (const double energy = cells.field.col(i).sum(); energy > 0)
      missed = std::abs(load_share) *
               work_of(missed_loads(solid_, surface_, time), solid_.mesh, fields, cells, i) /
               energy;
    result.softening =
        std::max(result.softening, sum_safety * (relative_with(true) + missed).sum());
    const Eigen::VectorXd relative =
        relative_with(quantities[i].kind != Quantity::Kind::stress) + missed;
    const OutputFunctional functional(quantities[i], solid_, locator, displacements);
    const double size = std::max(std::abs(value), least_of_typical * functional.typical);
    result.errors.push_back(judge(quantities[i], value, functional, cells, i, size * relative));
  }
  return result;
}

}  // namespace fieldcast::fem
