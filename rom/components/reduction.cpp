#include "rom/components/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>

#include "core/random.hpp"
#include "core/settings.hpp"
#include "fem/solid/loading.hpp"
#include "rom/components/craig_bampton.hpp"
#include "rom/sensor_rows.hpp"
#include "rom/structural_study.hpp"
#include "runtime/components/assembly.hpp"

namespace fieldcast::rom {
namespace {

constexpr int component_revision = 3;
constexpr std::string_view library_name = "a library of components";
constexpr int most_rounds = 4;
constexpr std::size_t least_mixtures = 6;

class ComponentReduction final : public Reduction {
 public:
  ComponentReduction(const Study& study, MPI_Comm comm)
      : section_(study.root.at("reduced").section()),
        full_(structural_model(study, comm, {"modal", "static"}, library_name)),
        nominal_(full_->solid_for({nominal_values(study.inputs)})),
        parts_(section_, *nominal_) {
    const auto& structure = full_->structure();
    const bool modal = structure.section.at("type").text() == "modal";
    structure.require_density(library_name);
    if (structure.temperature || structure.has_preload() || (modal && structure.loaded()))
      throw InputError(structure.section.place(),
                       "{} has no prestress or thermal strain. Leave out the temperature and any "
                       "preload, and give "
                       "loads only to a static model.",
                       library_name);
    if (const auto tolerance = section_.find("tolerance"))
      tolerance_ = number_between(*tolerance, 1e-5, 0.1);
    library_.rigid = nominal_->free_motions.cols();
    available_ = nominal_->elastic_modes();
    if (const auto modes = section_.find("modes"))
      requested_ = static_cast<int>(modes->integer(1, 100));
    library_.modes = std::min(requested_, available_);
    for (std::size_t mode = 1; mode <= library_.modes; ++mode)
      library_.outputs.push_back({fmt::format("frequency_{}", mode), "Hz"});
    library_.row_counts.resize(library_.modes);
    if (!modal) read_gauges();
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(full_->provenance(), "components", component_revision);
  }

  [[nodiscard]] Json outline() const override {
    return {{"unknowns", nominal_->unknowns.count()}, {"components", parts_.list().size()}};
  }

  ReductionResult build(const BuildContext& context) override {
    context.notify("Computing the interface modes.");
    motions_ = nominal_->partition.gather(nominal_->rigid_motions());
    for (const auto& part : parts_.list())
      most_states_ = std::max(most_states_, part.states.size());
    for (std::size_t state = 0; state < most_states_; ++state) {
      solve_whole(choose([&](std::size_t part) { return state % states_of(part); }));
      if (state == 0 && library_.rigid > 0)
        library_.shift = std::pow(2 * std::numbers::pi * truths_.begin()->second[0], 2);
    }

    RandomStream random(0, "assemblies");
    double worst = 1;
    for (int round = 0; round < most_rounds && worst > tolerance_; ++round) {
      const int modes = (static_cast<int>(library_.modes) + 1) << round;
      context.notify(fmt::format("Reducing each variant to {} shapes and its interfaces.", modes));
      reduce_components(parts_, motions_, modes, gauges_, library_);
      solve_mixtures(random);
      worst = check();
    }

    ReductionResult reduced{
        to_artifact(library_), {{nominal_->inputs}}, {nominal_->start_result()}};
    auto& manifest = reduced.artifact.manifest;
    note_missing_modes(requested_, available_, manifest);
    if (!nominal_->inputs.empty())
      manifest.notes.emplace_back("The study's inputs are fixed at their nominal values.");
    manifest.summary = {
        fmt::format("{} components, with {} coordinates in place of {} unknowns",
                    library_.components.size(), library_.size, nominal_->unknowns.count()),
        fmt::format("Error at most {:.1e} in {} assemblies checked", worst, truths_.size())};
    manifest.add_provenance({{"unknowns", nominal_->unknowns.count()}});
    manifest.quality = quality_record(
        worst <= tolerance_, tolerance_,
        fmt::format(
            "Its error is {:.1e}, above the tolerance of {:g}. Ask for fewer modes, or raise "
            "reduced.tolerance.",
            worst, tolerance_));
    return reduced;
  }

 private:
  void read_gauges() {
    gauges_ = full_->quantities();
    for (const auto& gauge : gauges_) {
      require_point(gauge, library_name);
      if (std::ranges::count(library_.outputs, gauge.output.name, &Output::name) > 0)
        throw InputError(gauge.section.place(),
                         "the library has a frequency of this name. Rename it.");
      library_.outputs.push_back(gauge.output);
      library_.row_counts.push_back(sensor_row_count(gauge));
    }
  }

  [[nodiscard]] std::size_t states_of(std::size_t part) const {
    return parts_.list()[part].states.size();
  }

  /// `pick(part)` chooses among a component's variants.
  [[nodiscard]] std::vector<std::size_t> choose(const auto& pick) const {
    std::vector<std::size_t> states(parts_.list().size());
    for (std::size_t part = 0; part < states.size(); ++part) states[part] = pick(part);
    return states;
  }

  /// Solves random assemblies, in which every variant appears at least twice.
  void solve_mixtures(RandomStream& random) {
    const auto count = std::max(least_mixtures, 2 * most_states_);
    std::vector orders(parts_.list().size(), std::vector<std::size_t>(count));
    for (auto& order : orders) {
      std::iota(order.begin(), order.end(), 0);
      random.shuffle(std::span(order));
    }
    for (std::size_t trial = 0; trial < count; ++trial)
      solve_whole(choose([&](std::size_t part) { return orders[part][trial] % states_of(part); }));
  }

  /// Solves the full model, stores its outputs, and adds its modes and deflection to the snapshots.
  void solve_whole(const std::vector<std::size_t>& states) {
    constexpr int spare_modes = 4;
    if (truths_.contains(states)) return;
    const auto solid = parts_.whole(states);
    fem::System system(solid, {.repeats = 2});
    const auto modes =
        system.modes(std::min(static_cast<int>(library_.modes) + spare_modes, available_), {});
    add_motions(solid.partition.gather(modes.shapes));
    auto& values = truths_[states];
    for (const double eigenvalue : modes.eigenvalues.head(static_cast<int>(library_.modes)))
      values.push_back(fem::hertz_of(eigenvalue));
    if (gauges_.empty()) return;
    const fem::Vectors deflection = system.solver().solve(fem::Loading(solid).loads());
    add_motions(solid.partition.gather(deflection));
    const fem::Vectors nodal = solid.at_nodes(deflection);
    for (const auto& gauge : fem::make_gauges(gauges_, solid)) values.push_back(gauge(nodal));
  }

  void add_motions(const fem::Vectors& motions) {
    const auto known = motions_.cols();
    motions_.conservativeResize(Eigen::NoChange, known + motions.cols());
    for (int j = 0; j < motions.cols(); ++j)
      motions_.col(known + j) =
          motions.col(j) / (motions.col(j).lpNorm<Eigen::Infinity>() + 1e-300);
  }

  /// Sets the library's errors from every assembly that has been solved, and returns the greatest
  /// relative one.
  double check() {
    constexpr double solver_error = 1e-7;
    const auto& outputs = library_.outputs;
    auto& relative = library_.relative_errors;
    library_.errors.assign(outputs.size(), 0);
    relative.assign(outputs.size(), solver_error);
    ComponentAssembly assembly(library_);
    for (const auto& [states, truth] : truths_) {
      const auto values = assembly.solve(states, true);
      if (values.empty()) throw fem::NotPositiveDefinite();
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        // The error of a reading near zero is taken relative to other readings of the same unit.
        double size = std::abs(truth[i]);
        for (auto other = library_.modes; other < outputs.size(); ++other)
          if (outputs[other].unit == outputs[i].unit)
            size = std::max(size, 0.1 * std::abs(truth[other]));
        const double error = std::abs(values[i] - truth[i]);
        library_.errors[i] = std::max(library_.errors[i], error);
        if (error > 0) relative[i] = std::max(relative[i], error / size);
      }
    }
    // With other variants, a mode may change places with its neighbour.
    const auto own = relative;
    for (std::size_t i = 1; i < library_.modes; ++i) {
      relative[i] = std::max(relative[i], own[i - 1]);
      relative[i - 1] = std::max(relative[i - 1], own[i]);
    }
    return std::ranges::max(relative);
  }

  Section section_;
  std::unique_ptr<fem::StructuralModel> full_;
  std::shared_ptr<const fem::Solid> nominal_;
  Parts parts_;
  std::vector<fem::Quantity> gauges_;
  double tolerance_ = 2e-3;
  int available_ = 0;
  int requested_ = 10;
  fem::Vectors motions_;  ///< Displacement snapshots, scaled to a largest entry of one.
  std::size_t most_states_ = 0;
  std::map<std::vector<std::size_t>, std::vector<double>> truths_;  ///< Full-model outputs.
  ComponentLibrary library_;
};

}  // namespace

std::unique_ptr<Reduction> make_component_reduction(const Study& study, MPI_Comm comm) {
  return std::make_unique<ComponentReduction>(study, comm);
}

}  // namespace fieldcast::rom
