#include <map>

#include "fem/solid/errors/omitted_effects.hpp"
#include "fem/solid/heat_field.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/prescribed.hpp"
#include "fem/solid/stiffness_cache.hpp"
#include "fem/solid/structural_model.hpp"
#include "fem/solid/timing.hpp"

namespace fieldcast::fem {
namespace {

/// Whether some wall or section is so thin that rounding the stiffness matrix changes the
/// displacements by more than about 1e-7.
bool is_slender(const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  const double least = bounding_box(mesh).diagonal().norm() / 1000;
  std::set<const ElementSet*> seen;
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) {
    const auto& set = solid.set_of(c);
    if (!set.rotates() || !(seen.insert(&set).second || set.varies_in_space())) continue;
    const double size =
        set.section(solid.inputs, locals_at(centre_of(mesh.cells[c], mesh.points))).size;
    if ((c < mesh.first_line() ? size : std::sqrt(size)) < least) return true;
  }
  return false;
}

/// One step of iterative refinement needs this residual, whose forces come from the cells' strains
/// and so are free of the matrix's rounding.
Vectors residual_of(const Solid& solid, const Loading& loading, const Vectors& displacements) {
  return solid.partition.share_of(solid.unknowns.loads(loading.forces() -
                                                       internal_forces(solid, displacements) -
                                                       ground_forces(solid, displacements)));
}

/// Equilibrium under steady loads or, at each of some times, under a changing temperature.
class StaticModel : public StructuralModel {
 public:
  StaticModel(const Analysis& analysis, MPI_Comm comm)
      : StructuralModel(analysis, comm, Structure::Time::absent,
                        {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::stress,
                         Quantity::Kind::reaction, Quantity::Kind::energy}),
        transient_(structure_.heat && structure_.heat->duration(structure_.nominal) > 0),
        timings_(quantities_.size()) {
    for (std::size_t i = 0; i < timings_.size() && transient_; ++i) {
      timings_[i] = {quantities_[i].section, structure_.inputs, {"max", "min", "peak"}};
      static_cast<void>(
          timings_[i].instant(structure_.nominal, structure_.heat->duration(structure_.nominal)));
    }
    stiffness_->expect(false, transient_ ? 20 : 1);
  }

 private:
  static constexpr std::string_view restrained = "A static model";
  /// The adjoint only weights the errors, so it is solved loosely.
  static constexpr double adjoint_tolerance = 3e-3;

  void check(const Solid& nominal) const override {
    nominal.require_restraint(restrained);
    StructuralModel::check(nominal);
  }

  Result solve_alone(const Request& request) override {
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    std::shared_ptr<System> system;
    const auto solver = [&]() -> Solver& {
      if (!system || structure_.has_thermal_properties()) system = stiffness_->system_of(solid);
      return system->solver();
    };
    return solve_by(
        request, *solid, [&](const Vectors& loads) { return solver().solve(loads); },
        [&](const Vectors& loads) -> Vectors {
          return solver()
              .solve_each(loads.cols() > 2 ? padded(loads) : loads, adjoint_tolerance)
              .leftCols(loads.cols());
        });
  }

  std::optional<Result> solve_reduced(const Request& request) override {
    // A new shape needs its own factorisation, after which a reduced basis would save nothing.
    if (request.estimate_errors || !reshaping_inputs(structure_, false).empty())
      return std::nullopt;
    const auto solid = solid_for(request);
    solid->require_restraint(restrained);
    return solve_by(
        request, *solid,
        [&](const Vectors& loads) {
          return reduced_basis({.level = request.fidelity.mesh}).deflect(request.inputs, loads);
        },
        {});
  }

  /// From this rank's share of loads to its share of displacements, column by column.
  using Inverse = std::function<Vectors(const Vectors&)>;

  /// The state in which an output has its value.
  struct Reading {
    double value = 0;
    double time = 0;
    std::shared_ptr<const Vectors> displacements;
  };

  /// The times at which the structure must be solved, and the time of each output.
  [[nodiscard]] std::pair<std::vector<double>, std::vector<double>> schedule(
      std::span<const double> inputs) const {
    if (!transient_) return {{0}, std::vector<double>(timings_.size())};
    std::vector<double> wanted;
    bool traced = structure_.can_yield();
    for (const auto& timing : timings_) {
      wanted.push_back(timing.instant(inputs, structure_.heat->duration(inputs)));
      traced = traced || timing.statistic != Timing::Statistic::at_time;
    }
    auto times = structure_.heat->solve(inputs, wanted, traced);
    for (double& time : wanted)
      time =
          *std::ranges::min_element(times, {}, [&](double each) { return std::abs(each - time); });
    return {std::move(times), std::move(wanted)};
  }

  void select(double time) const {
    if (transient_) structure_.heat->select(time);
  }

  Result solve_by(const Request& request, const Solid& solid, const Inverse& exactly,
                  const Inverse& roughly) {
    const auto [times, wanted] = schedule(request.inputs);
    const auto gauges = make_gauges(quantities_, solid);
    std::vector<Reading> readings(gauges.size());
    std::shared_ptr<const Vectors> displacements;
    double yielding = 0;
    for (const double time : times) {
      select(time);
      const Loading loading(solid);
      Vectors moved = loading.displacements(exactly(loading.loads()));
      if (is_slender(solid)) moved += solid.at_nodes(exactly(residual_of(solid, loading, moved)));
      displacements = std::make_shared<const Vectors>(std::move(moved));
      if (structure_.can_yield()) yielding = std::max(yielding, yield_ratio(solid, *displacements));
      for (std::size_t i = 0; i < gauges.size(); ++i) {
        const auto statistic = timings_[i].statistic;
        if (statistic == Timing::Statistic::at_time && wanted[i] != time) continue;
        const double value = gauges[i](*displacements);
        if (!readings[i].displacements ||
            size_for(statistic, value) > size_for(statistic, readings[i].value))
          readings[i] = {value, time, displacements};
      }
    }

    Result result = solid.start_result();
    for (std::size_t i = 0; i < gauges.size(); ++i) {
      const auto statistic = timings_[i].statistic;
      result.outputs.push_back(statistic == Timing::Statistic::peak ? std::abs(readings[i].value)
                                                                    : readings[i].value);
      if (statistic != Timing::Statistic::at_time)
        result.figures["time_of_" + quantities_[i].output.name] = readings[i].time;
    }
    if (structure_.can_yield()) result.outputs.push_back(yielding);
    if (!structure_.loaded())
      result.notes.emplace_back(
          "The model has no loads, gravity or temperature, so nothing moves.");
    hand_over(
        request, solid, [&] { return fields_of(solid, *displacements); }, result);
    if (!request.estimate_errors) return result;
    state_errors(errors_of(readings, solid, roughly), result);
    if (structure_.spin)
      widen(
          2 * centrifugal_growth(solid, *displacements),
          "The spin moves the body so far outward that its centrifugal forces grow, which a linear "
          "model leaves out. The errors allow for that.",
          result);
    return result;
  }

  [[nodiscard]] std::vector<OutputError> errors_of(std::span<const Reading> readings,
                                                   const Solid& solid,
                                                   const Inverse& roughly) const {
    std::map<double, std::vector<std::size_t>> by_time;
    for (std::size_t i = 0; i < readings.size(); ++i) by_time[readings[i].time].push_back(i);
    const ErrorEstimator estimator(solid);
    std::vector<OutputError> errors(readings.size());
    for (const auto& [time, chosen] : by_time) {
      select(time);
      std::vector<Quantity> quantities;
      std::vector<double> values;
      for (const auto i : chosen) {
        quantities.push_back(quantities_[i]);
        values.push_back(readings[i].value);
      }
      auto own = estimator.of_equilibrium(
          quantities, values, *readings[chosen[0]].displacements, [&](const Vectors& forces) {
            return solid.at_nodes(roughly(solid.partition.share_of(solid.unknowns.loads(forces))));
          });
      for (std::size_t k = 0; k < chosen.size(); ++k) errors[chosen[k]] = std::move(own[k]);
    }
    return errors;
  }

  bool transient_;
  std::vector<Timing> timings_;
};

}  // namespace

std::unique_ptr<StructuralModel> read_static(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<StaticModel>(analysis, comm);
}

}  // namespace fieldcast::fem
