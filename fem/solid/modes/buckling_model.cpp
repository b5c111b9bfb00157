#include "fem/solid/errors/local_buckling.hpp"
#include "fem/solid/errors/omitted_effects.hpp"
#include "fem/solid/follower.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/modes/mode_choice.hpp"
#include "fem/solid/stiffness_cache.hpp"
#include "fem/solid/structural_model.hpp"

namespace fieldcast::fem {
namespace {

/// This rank's share of the loads that one `part` of a follower's stiffness gives, under each
/// column of nodal `shapes`.
Vectors follower_loads(const Load& load, const Solid& solid, Symmetry part, const Vectors& shapes) {
  Vectors forces = solid.at_rest(shapes.cols());
  for_each_follower_face(load, solid, part, [&](auto nodes, const auto& between) {
    for (int a = 0; a < std::ssize(nodes); ++a)
      for (int b = 0; b < std::ssize(nodes); ++b)
        forces.middleRows<3>(3 * nodes[a]) +=
            between(a, b).lazyProduct(shapes.middleRows<3>(3 * nodes[b]));
  });
  return solid.partition.share_of(solid.unknowns.loads(forces));
}

/// Linear buckling: the factors on the loads at which, with any preload, the stiffness vanishes.
class BucklingModel : public StructuralModel {
 public:
  BucklingModel(const Analysis& analysis, MPI_Comm comm)
      : StructuralModel(analysis, comm, Structure::Time::absent,
                        {Quantity::Kind::mass, Quantity::Kind::load_factor}, true),
        choice_(analysis.keys, quantities_, Quantity::Kind::load_factor) {
    stiffness_->expect(false, 1);
  }

 private:
  static constexpr std::string_view restrained = "A buckling model";
  /// A preloaded stiffness is worth factorising, which also proves that it is stable.
  static constexpr int preloaded_solves = 20;
  /// A follower is held in direction if its asymmetry would change a load factor by about this
  /// share.
  static constexpr double most_asymmetry = 0.02;

  /// More followers than this are held together, and not one at a time.
  static constexpr std::size_t most_weighed = 12;

  /// A solid under one load case.
  struct Stage {
    std::shared_ptr<const Solid> solid;
    Vectors displacements;
  };
  using Stages = std::array<Stage, 2>;  ///< The scaled loads, and the preload if there is one.

  struct Solution {
    Eigen::VectorXd factors;
    Vectors shapes;            ///< Nodal.
    Eigen::ArrayXd asymmetry;  ///< Of the followers, as a share of each factor.
    /// The followers to hold in direction next, each with its stage.
    std::vector<std::pair<Stage*, const Load*>> to_hold;
  };

  void check(const Solid& nominal) const override {
    if (!structure_.loaded())
      throw InputError(structure_.analysis.place(),
                       "has no loads to scale. Add loads, gravity or a temperature.");
    nominal.require_restraint(restrained);
    StructuralModel::check(nominal);
  }

  Result solve_alone(const Request& request) override {
    Stages stages{Stage{solid_for(request)}, Stage{preloaded_solid(request)}};
    const auto solid = stages[0].solid;
    solid->require_restraint(restrained);
    Result result = solid->start_result();
    const auto unloaded = stiffness_->system_of(solid);
    for (auto& [each, displacements] : stages)
      if (each) displacements = equilibrium(*each, unloaded->solver());

    auto solution = find_modes(stages, unloaded);
    for (; !solution.to_hold.empty(); solution = find_modes(stages, unloaded)) {
      for (auto& stage : stages) {
        if (!stage.solid) continue;
        auto held = std::make_shared<Solid>(*stage.solid);
        for (const auto& [owner, load] : solution.to_hold)
          if (owner == &stage) held->held_pressures.insert(load);
        stage.solid = std::move(held);
      }
      const Place& place = solution.to_hold[0].second->where.place();
      auto text = fmt::format(
          "{} keeps its direction. Its edges are free, so as a follower it would not be "
          "conservative, and may have no static buckling load.",
          place.line > 0 && solution.to_hold.size() == 1
              ? fmt::format("The pressure on line {}", place.line)
              : "A pressure");
      if (std::ranges::count(result.notes, text) == 0) result.notes.push_back(std::move(text));
    }
    const Eigen::VectorXd& factors = solution.factors;
    if (factors.size() < choice_.highest)
      throw WorkError(
          "the mesh has only {} buckling modes under these loads. Ask for fewer, or use a finer "
          "mesh.",
          factors.size());

    auto mode = choice_.chosen.begin();
    for (const auto& gauge : make_gauges(quantities_, *solid))
      result.outputs.push_back(gauge ? gauge({}) : factors[*mode++]);
    if (structure_.can_yield())
      result.outputs.push_back(
          factors[0] * yield_ratio(*solid, stages[0].displacements) +
          (stages[1].solid ? yield_ratio(*stages[1].solid, stages[1].displacements) : 0));
    const auto listed = std::min<Eigen::Index>(choice_.listed, factors.size());
    result.lists["load_factors"] = {factors.begin(), factors.begin() + listed};
    if (request.estimate_errors) estimate(stages, solution, result);
    if (std::ranges::any_of(structure_.members,
                            [](const auto& entry) { return !entry.set->rotates(); }))
      result.notes.emplace_back(
          "A rod does not buckle between its joints. Model it as a beam to check that.");
    hand_over(
        request, *solid,
        [&] { return shape_fields(*solid, unit_shapes(*solid, solution.shapes.leftCols(listed))); },
        result);
    return result;
  }

  [[nodiscard]] Solution find_modes(Stages& stages, std::shared_ptr<System> system) const {
    const auto& [scaled, preload] = stages;
    if (preload.solid)
      system = make_system(preload.solid, {false, true, preloaded_solves, &preload.displacements});
    const Mass softening =
        softening_of(*scaled.solid, scaled.displacements, system->matrices().stiffness());
    Modes modes;
    try {
      // The modes above those that are listed show whether the mesh hides a lower one.
      modes = buckling_modes(system->solver(), softening,
                             std::max({4, choice_.listed, choice_.highest + 1}),
                             std::max(1, choice_.highest));
    } catch (const NotPositiveDefinite&) {
      if (!preload.solid) throw;
      throw WorkError(
          "the preload alone buckles the structure. Lower it, or scale it with the other loads.");
    }
    Solution solution{modes.eigenvalues, scaled.solid->at_nodes(modes.shapes)};
    measure_asymmetry(stages, *system, solution);
    return solution;
  }

  /// The antisymmetric stiffness changes a factor only in the second order.
  static void measure_asymmetry(Stages& stages, System& system, Solution& solution) {
    const auto& factors = solution.factors;
    solution.asymmetry.setZero(factors.size());
    std::vector<std::tuple<Stage*, const Load*, Vectors>> parts;
    Vectors sum = Vectors::Zero(3 * stages[0].solid->partition.owned(), factors.size());
    Vectors symmetric = sum;
    for (auto& stage : stages)
      for (const auto& load :
           stage.solid ? stage.solid->structure.loads : std::span<const Load>()) {
        if (!is_follower(load, *stage.solid)) continue;
        const auto part_of = [&](Symmetry part) -> Vectors {
          const Vectors loads = follower_loads(load, *stage.solid, part, solution.shapes);
          return &stage == stages.data() ? Vectors(loads * factors.asDiagonal()) : loads;
        };
        Vectors own = part_of(Symmetry::antisymmetric);
        symmetric += part_of(Symmetry::symmetric);
        sum += own;
        parts.emplace_back(&stage, &load, std::move(own));
      }
    if (parts.empty()) return;
    const auto measure = [&](const Vectors& loads) -> Eigen::ArrayXd {
      return inner_products(loads, system.solver().solve_each(loads, 1e-3),
                            system.solid().partition)
          .diagonal()
          .cwiseQuotient(factors);
    };
    solution.asymmetry = measure(sum);
    // On the end of a column, the symmetric part would raise the factor however small the pressure.
    const Solid& solid = system.solid();
    const Vectors lowest =
        solid.partition.share_of(solid.unknowns.fit(solution.shapes.leftCols(1)));
    const bool flatters =
        solid.partition.sum(lowest.col(0).dot(symmetric.col(0))) > 1e-4 * factors[0] &&
        solution.asymmetry[0] > most_asymmetry * measure(symmetric)[0];
    if (solution.asymmetry.maxCoeff() <= most_asymmetry && !flatters) return;
    double least = HUGE_VAL;
    for (const auto& [stage, load, own] : parts)
      if (parts.size() > most_weighed) {
        solution.to_hold.emplace_back(stage, load);
      } else if (const double left = measure(sum - own).maxCoeff(); left < least) {
        least = left;
        solution.to_hold = {{stage, load}};
      }
  }

  void estimate(const Stages& stages, const Solution& solution, Result& result) {
    const auto& [scaled, preload] = stages;
    const ErrorEstimator estimator(*scaled.solid);
    const auto of_preload = preload.solid
                                ? ErrorEstimator(*preload.solid).of_state(preload.displacements)
                                : CellEnergies();
    auto of_modes = estimator.of_load_factors(solution.factors, solution.shapes,
                                              estimator.of_state(scaled.displacements),
                                              preload.solid ? &of_preload : nullptr);
    Eigen::ArrayXd spare = Eigen::ArrayXd::Ones(scaled.solid->mesh.cells.size());
    if (preload.solid) spare -= local_compressions(*preload.solid, preload.displacements).min(1);
    const Eigen::ArrayXd local_factors =
        spare / local_compressions(*scaled.solid, scaled.displacements).max(1e-300);
    const auto warping = warping_energies(*scaled.solid, solution.shapes);
    if (warping[0] > of_modes[0].band.tolerance / 2)
      result.notes.emplace_back(
          "An open section twists as it buckles. Its resistance to warping is left out, so the "
          "true factor may be higher by up to its error. Model that member with shells.");
    auto& listed = result.lists["load_factor_errors"];
    for (int j = 0; j < std::ssize(of_modes); ++j) {
      widen_to(solution.factors[j] - local_factors, of_modes[j]);
      of_modes[j].band.half_width += solution.asymmetry[j] * solution.factors[j] + warping[j];
      if (j < choice_.listed) listed.push_back(of_modes[j].band.half_width);
    }
    std::vector<OutputError> errors;
    for (auto mode = choice_.chosen.begin(); const auto& quantity : quantities_)
      errors.push_back(quantity.kind == Quantity::Kind::mass
                           ? estimator.of_mass(quantity, result.outputs[errors.size()])
                           : of_modes[*mode++]);
    if (choice_.chosen.empty()) errors.push_back(of_modes[0]);
    state_errors(std::move(errors), result);
  }

  /// Scales each shape so that its largest displacement is 1.
  [[nodiscard]] static Vectors unit_shapes(const Solid& solid, Vectors shapes) {
    for (auto shape : shapes.colwise()) {
      Eigen::Index row = 0;
      if (shape.head(3 * solid.mesh.node_count()).cwiseAbs().maxCoeff(&row) > 0)
        shape /= double{shape[row]};
    }
    return shapes;
  }

  ModeChoice choice_;
};

}  // namespace

std::unique_ptr<StructuralModel> read_buckling(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<BucklingModel>(analysis, comm);
}

}  // namespace fieldcast::fem
