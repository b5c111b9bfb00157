#include "rom/parametric/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/heirs.hpp"
#include "core/settings.hpp"
#include "rom/manifest.hpp"
#include "rom/modal/band.hpp"
#include "rom/parametric/greedy.hpp"
#include "rom/parametric/projection_checks.hpp"
#include "rom/parametric/sparse_grid.hpp"
#include "runtime/projection_solver.hpp"
#include "runtime/reduced.hpp"

namespace fieldcast::rom {
namespace {

constexpr int parametric_revision = 2;
/// Shares of the tolerance, at the points checked: for the leading vectors, for
/// the polynomials, and for the subspace that they come from.
constexpr double leading_share = 0.4;

constexpr double polynomial_share = 0.003;
constexpr double subspace_share = 0.02;
/// A dynamic model's band ends where the modes left out make this relative error.
constexpr double band_tolerance = 0.01;

/// How many points the search may use. A reshaped one costs an assembly, and an affine one little.
struct Effort {
  int patience;
  std::size_t most_trials;
  std::size_t checks;
  std::size_t most_nodes;
};
constexpr Effort affine_effort{60, 2000, 64, 3000};
constexpr Effort reshaped_effort{20, 300, 16, 1500};

/// What an error in each of a projection's numbers costs, relative to the answers.
Eigen::VectorXd error_weights(const ParametricModel& model, std::span<const Projected> samples) {
  const auto size = static_cast<Eigen::Index>(model.layout.size);
  const auto inverse = [](double value) { return value > 0 ? 1 / value : 0; };
  Projected weights = samples[0];
  Eigen::VectorXd loads = Eigen::VectorXd::Zero(weights.loads.rows());
  fem::Damping damping;
  for (const auto& sample : samples) {
    loads = loads.cwiseMax(sample.loads.rowwise().norm());
    damping = {std::max(damping.mass, sample.damping.mass),
               std::max(damping.stiffness, sample.damping.stiffness)};
  }
  const auto modes =
      static_cast<Eigen::Index>(std::max(model.reference_eigenvalues.size(), model.kept));
  const double least_mass = modes > 0 ? weights.mass.diagonal().head(modes).minCoeff() : 0;
  const Eigen::VectorXd masses =
      weights.mass.diagonal().cwiseMax(least_mass).cwiseSqrt().unaryExpr(inverse);
  weights.own_mass = inverse(weights.own_mass);
  weights.damping = {inverse(damping.mass), inverse(damping.stiffness)};
  weights.stiffness.setOnes();
  weights.mass = masses * masses.transpose();
  weights.loads.colwise() = loads.unaryExpr(inverse);
  weights.recoil.setConstant(0.01 * inverse(weights.recoil.norm()));
  double deflection = 0;
  for (int load = 0; load < loads.size(); ++load)
    deflection += model.load_reach(load) * loads[load];
  for (const auto& reading : model.readings) {
    const auto rows = Eigen::seqN(reading.first_row, reading.rows);
    weights.offsets(rows).setConstant(0.1 * inverse(reading.least_size));
    weights.rows(rows, Eigen::all).setConstant(0.1 * deflection * inverse(reading.least_size));
  }
  return weights.packed(size);
}

class ParametricReduction final : public Reduction {
 public:
  ParametricReduction(const Study& study, MPI_Comm comm)
      : projector_(study, comm), model_(projector_.outline()) {
    const auto section = study.root.at("reduced").section();
    const auto tolerance = section.find("tolerance");
    model_.tolerance = tolerance ? number_between(*tolerance, 1e-5, 0.1) : 1e-4;
    if (const auto fields = section.find("fields")) fields_ = fields->flag();
    const auto solid = projector_.full_model().solid_for({nominal_values(study.inputs)});
    unknowns_ = solid->unknowns.count();
    there_ = solid->elastic_modes();
    if (dynamic()) asked_ = static_cast<int>(section.at("modes").integer(1, 100));
    for (const auto& reading : model_.readings) asked_ = std::max(asked_, reading.mode + 1);
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(projector_.full_model().provenance(), "parametric",
                              parametric_revision);
  }

  [[nodiscard]] Json outline() const override {
    return {{"unknowns", unknowns_}, {"outputs", model_.outputs.size()}};
  }

  Reduced build(const Workshop& workshop) override {
    workshop.notify("Solving at the nominal inputs.");
    auto& subspace = projector_.start(asked_ == 0 ? 0 : std::min(asked_ + 3, there_));
    const auto effort = subspace.affine() ? affine_effort : reshaped_effort;
    choose_modes(subspace);
    Greedy greedy(projector_, subspace);
    // An eigenvalue errs as the energy that its shape lacks, and other outputs as its root.
    const double unseen = subspace_share * model_.tolerance;
    const double energy = model_.layout.loads == 0 ? unseen : std::max(unseen * unseen, 1e-10);
    workshop.notify("Growing the basis.");
    if (!greedy.grow(energy, effort.patience, effort.most_trials, workshop.notify))
      workshop.notify("The basis has reached its limit, and is still growing.");
    for (std::size_t i = 0; i < model_.readings.size(); ++i)
      model_.readings[i].least_size = 0.01 * greedy.reaches()[i];

    workshop.notify(fmt::format("Checking it at {} other points.", effort.checks));
    Eigen::MatrixXd basis;
    const auto checks = make_checks(greedy, subspace, effort.checks, energy, basis);
    const auto least = std::max({model_.reference_eigenvalues.size(), model_.kept, std::size_t(1)});
    model_.leading = checks.size_for(ProjectionChecks::Errors::Constant(
                                         checks.truth(0).rows(), leading_share * model_.tolerance),
                                     least);
    // The other vectors can show each output's error only if they remove most of it.
    const ProjectionChecks::Errors left =
        (0.05 * checks.errors(model_.leading)).max(1e-3 * model_.tolerance);
    model_.layout.size = dynamic() ? model_.leading : checks.size_for(left, model_.leading + 2);
    basis = basis.leftCols(static_cast<Eigen::Index>(model_.layout.size)).eval();

    workshop.notify(fmt::format("Interpolating the projection on {} vectors.", basis.cols()));
    const auto nodes = interpolate(checks, basis, effort.most_nodes);
    if (dynamic()) complete_dynamic_model(checks);
    Reduced reduced = report(checks);
    reduced.artifact.manifest["provenance"] = {{"unknowns", unknowns_},
                                               {"trial_points", greedy.points()},
                                               {"subspace_size", subspace.size()},
                                               {"interpolation_points", nodes}};
    if (fields_) add_shapes(reduced.artifact, subspace, basis);
    return reduced;
  }

 private:
  [[nodiscard]] bool dynamic() const {
    return model_.analysis == ParametricModel::Analysis::dynamic;
  }

  void choose_modes(const fem::Subspace& subspace) {
    model_.reference_eigenvalues = projector_.outline().reference_eigenvalues;
    if (!dynamic()) return;
    const auto& nominal = subspace.reference_modes().eigenvalues;
    const std::span eigenvalues(nominal.data(), nominal.size());
    model_.kept = cluster_around(std::min(asked_, there_) - 1, eigenvalues, equal_gap).end();
  }

  /// Also sets `basis`, on which the checks' projections are.
  ProjectionChecks make_checks(Greedy& greedy, fem::Subspace& subspace, std::size_t count,
                               double energy, Eigen::MatrixXd& basis) {
    std::vector<std::vector<double>> points(count);
    for (auto& point : points) point = greedy.check_point(energy);
    model_.layout.rigid = subspace.rigid();
    const int size = subspace.size() - subspace.rigid();
    if (size == 0) throw WorkError("no load moves the structure. Add one to [model].");
    std::vector<Projected> projections;
    Eigen::MatrixXd stiffness = Eigen::MatrixXd::Zero(size, size);
    for (const auto& point : points)
      stiffness +=
          projections.emplace_back(projector_.project(point, Eigen::MatrixXd::Identity(size, size)))
              .stiffness;
    basis = greedy.ranked_basis(stiffness / count);
    for (auto& projection : projections) projection = projection.on(basis);
    return {model_, std::move(points), std::move(projections)};
  }

  /// Returns how many points it took.
  std::size_t interpolate(const ProjectionChecks& checks, const Eigen::MatrixXd& basis,
                          std::size_t most_points) {
    const auto size = model_.layout.size;
    SparseGrid grid(
        model_.projection.axes,
        [&](auto point) { return projector_.project(point, basis).packed(size); },
        error_weights(model_, checks.projections()));
    const double allowed = checks.errors(size).maxCoeff() + polynomial_share * model_.tolerance;
    for (int round = 0; round < 8; ++round) {
      const double threshold = model_.tolerance * std::pow(0.25, round);
      const bool converged = grid.refine(threshold, most_points);
      model_.projection = grid.interpolant(threshold / 30);
      if (!converged || checks.errors(model_, size).maxCoeff() <= allowed) break;
    }
    const auto unseen = checks.errors(model_, size);
    // At a resonance, an error in frequency shows in the motion many times over.
    constexpr double resonance = 25;
    constexpr double typical = 0.15;  // Of the greatest error, which is at some corner.
    const auto modes = unseen.size() - std::ssize(model_.readings);
    for (int i = 0; i < std::ssize(model_.readings); ++i)
      model_.readings[i].unseen_error =
          typical * unseen[i] + (modes > 0 ? resonance * unseen.tail(modes).maxCoeff() : 0);
    return grid.points();
  }

  void complete_dynamic_model(const ProjectionChecks& checks) {
    ProjectionSolver solver(model_);
    auto system = solver.blank_system();
    std::vector<double> table(model_.projection.axes.size() * model_.projection.nodes.size());
    const auto move_to = [&](std::span<const double> point) {
      model_.projection.evaluate(point, table, solver.numbers());
      if (!solver.solve()) throw fem::NotPositiveDefinite();
      solver.describe(system);
    };
    model_.band = std::numeric_limits<double>::infinity();
    for (const auto& point : checks.points()) {
      move_to(point);
      const double next = system.modes.eigenvalues()[std::min(model_.kept, model_.leading - 1)];
      model_.band =
          accurate_band(system, std::min(model_.band, 0.8 * fem::hertz_of(next)), band_tolerance);
    }
    move_to(nominal_values(model_.projection.axes));
    system.band = model_.band;
    for (std::size_t i = 0; i < model_.readings.size(); ++i)
      model_.readings[i].spread_limit = band_tolerance * usual_size(system, i);
    model_.initial_state.assign(2 * model_.leading, 0);
    for (std::size_t load = 0; projector_.settled() && load < model_.layout.loads; ++load) {
      solver.deflect(load);
      const double amount = load < system.inputs.size() ? system.inputs[load].nominal : 1;
      for (std::size_t i = 0; i < model_.leading; ++i)
        model_.initial_state[i] += amount * solver.deflection()[i];
    }
  }

  [[nodiscard]] Reduced report(const ProjectionChecks& checks) const {
    Reduced reduced{.artifact = to_artifact(model_)};
    auto& manifest = reduced.artifact.manifest;
    manifest["notes"] = projector_.notes();
    note_missing_modes(asked_, there_, manifest);
    if (!dynamic()) reduced.outputs = model_.outputs;
    for (std::size_t i = 0; i < checks.points().size(); ++i) {
      reduced.requests.push_back({projector_.inputs_at(checks.points()[i])});
      const auto values = checks.truth(i).col(0).head(std::ssize(reduced.outputs));
      reduced.results.push_back(values.hasNaN()
                                    ? Result{.failure = "a mode cannot be followed here."}
                                    : Result{.outputs = {values.begin(), values.end()}});
    }

    const auto errors = checks.errors(model_, model_.leading);
    auto& summary = manifest["summary"];
    summary.push_back(fmt::format("{} vectors in place of {} unknowns, and {} polynomial terms",
                                  model_.leading, unknowns_, model_.projection.terms()));
    if (dynamic())
      summary.push_back(
          fmt::format("{} modes, for loads up to {:.3g} Hz", model_.kept, model_.band));
    for (int i = 0; i < std::ssize(model_.outputs); ++i) {
      manifest["outputs"][i]["accuracy"] = estimated_accuracy(errors[i]);
      summary.push_back(fmt::format("{}: {}error at most {:.1e} at {} points checked",
                                    model_.outputs[i].name, dynamic() ? "static " : "", errors[i],
                                    checks.points().size()));
    }
    manifest["quality"] = quality_record(errors.maxCoeff() <= model_.tolerance, model_.tolerance,
                                         fmt::format("Its error is {:.1e}, above the tolerance of "
                                                     "{:g}. Narrow the ranges, keep kinks out of "
                                                     "the formulas, or raise reduced.tolerance.",
                                                     errors.maxCoeff(), model_.tolerance));
    return reduced;
  }

  /// The displacements of the rigid motions and the leading vectors, on the nominal mesh.
  void add_shapes(Artifact& artifact, fem::Subspace& subspace, const Eigen::MatrixXd& basis) const {
    const int rigid = subspace.rigid();
    if (rigid > 0 && !subspace.affine()) {
      artifact.manifest["notes"].push_back(
          "It holds no shapes, as the inputs reshape a free body.");
      return;
    }
    const auto leading = static_cast<int>(model_.leading);
    Eigen::MatrixXd coordinates = Eigen::MatrixXd::Identity(subspace.size(), rigid + leading);
    coordinates.bottomRightCorner(basis.rows(), leading) = basis.leftCols(leading);
    const auto& mesh = subspace.solid_for(nominal_values(model_.inputs)).mesh;
    const Eigen::MatrixXd nodal = subspace.at_nodes(coordinates);
    artifact.arrays["fields/displacement"] = {
        {model_.layout.rigid + model_.leading, mesh.points.size(), 3},
        {nodal.data(), nodal.data() + nodal.size()}};
    add_grid(artifact, fem::grid_of(mesh));
  }

  Projector projector_;
  ParametricModel model_;
  std::int64_t unknowns_ = 0;
  int there_ = 0;  ///< The elastic modes that the mesh has.
  int asked_ = 0;
  bool fields_ = true;
};

}  // namespace

std::unique_ptr<Reduction> make_parametric_reduction(const Study& study, MPI_Comm comm) {
  return std::make_unique<ParametricReduction>(study, comm);
}

}  // namespace fieldcast::rom
