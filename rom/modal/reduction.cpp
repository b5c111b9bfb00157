#include "rom/modal/reduction.hpp"

#include <fmt/format.h>

#include "core/settings.hpp"
#include "fem/algebra/dense.hpp"
#include "fem/solid/dynamics/dynamic_model.hpp"
#include "fem/solid/modes/modal_basis.hpp"
#include "rom/load_inputs.hpp"
#include "rom/modal/band.hpp"
#include "rom/modal/fields.hpp"
#include "rom/modal/outputs.hpp"
#include "rom/structural_study.hpp"

namespace fieldcast::rom {
namespace {

constexpr int modal_revision = 4;
constexpr int most_kept_modes = 500;
/// Extra modes, computed to estimate the error and to detect a repeated frequency.
constexpr int spare_modes = 2;
/// Residual vectors per load. With fewer, some sensors miss the ringing after a step altogether.
constexpr int shapes_per_load = 6;
/// The band ends at this fraction of the first truncated frequency, to stay clear of its resonance.
constexpr double nearest_approach = 0.8;

class ModalReduction final : public Reduction {
 public:
  ModalReduction(const Study& study, MPI_Comm comm)
      : section_(study.root.at("reduced").section()),
        model_(structural_model(study, comm, {"dynamic"}, "a modal reduction")),
        nominal_{nominal_values(study.inputs)},
        settings_(static_cast<fem::DynamicModel&>(*model_).settings(nominal_)),
        solid_(model_->solid_for(nominal_)),
        inputs_(separate_loads(*solid_, model_->quantities())),
        outputs_(model_->quantities(), section_),
        available_(solid_->elastic_modes()) {
    if (const auto band = section_.find("band"))
      band_ = measured(*band, measures::frequency).positive_number();
    if (const auto tolerance = section_.find("tolerance"))
      tolerance_ = number_between(*tolerance, 1e-6, 0.5);
    if (const auto fields = section_.find("fields")) fields_ = fields->flag();
    if (const auto modes = section_.find("modes"))
      requested_ = static_cast<int>(
          modes->integer(1, available_ > most_kept_modes ? most_kept_modes : 1'000'000));
    if (requested_ == 0 && band_ == 0)
      throw InputError(
          section_.place(),
          "has no size. Add `band`, the highest frequency of the loads in Hz, or `modes`.");
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(model_->provenance(), "modal", modal_revision);
  }

  [[nodiscard]] Json outline() const override {
    return {{"unknowns", solid_->unknowns.count()},
            {"loads", inputs_.loads.size()},
            {"outputs", outputs_.outputs().size()}};
  }

  ReductionResult build(const BuildContext& context) override {
    fem::System full(*solid_,
                     {.prestress = settings_.prestress,
                      .repeats = shapes_per_load * static_cast<int>(inputs_.patterns.cols())});
    fem::Modes modes;
    for (int wanted = requested_ > 0 ? requested_ : 4;;
         wanted = std::min(2 * wanted, most_kept_modes)) {
      const int count = std::min(wanted + spare_modes, available_);
      context.notify(fmt::format("Finding {} modes.", count));
      modes = full.modes(count, modes.shapes);
      const auto basis = complete_modes(full, modes, inputs_.patterns, shapes_per_load);
      const fem::Vectors nodal = solid_->at_nodes(basis.shapes);
      auto system = project(basis, nodal);

      const int most =
          count == available_ && requested_ == 0 ? available_ : std::min(wanted, available_);
      double reach = 0;
      for (int kept = requested_ > 0 ? most : 1; kept <= most; ++kept)
        if (reach = keep(kept, basis, system); reach >= band_) break;
      if (reach < band_ && requested_ == 0 && count < available_ && wanted < most_kept_modes)
        continue;

      finish(system, reach);
      ReductionResult reduced{to_artifact(system), {nominal_}, {solid_->start_result()}};
      describe(system, basis, reduced);
      if (fields_) add_modal_fields(reduced.artifact, *solid_, nodal);
      return reduced;
    }
  }

 private:
  [[nodiscard]] ModalSystem project(const fem::ModalBasis& basis, const fem::Vectors& nodal) const {
    const auto loads = fem::inner_products(inputs_.patterns, basis.shapes, solid_->partition);
    ModalSystem system{.inputs = inputs_.loads,
                       .outputs = outputs_.outputs(),
                       .sensors = outputs_.sensors(*solid_, nodal, inputs_.gravities),
                       .modes = Oscillators(basis.size()),
                       .loads = {loads.data(), loads.data() + loads.size()},
                       .shapes_per_load = shapes_per_load,
                       .formulas = inputs_.formulas};
    const auto [mass, stiffness] = settings_.damping;
    for (int i = 0; i < basis.size(); ++i)
      system.modes.set(i, basis.eigenvalues[i],
                       ModalDamping{mass, stiffness}.rate(basis.eigenvalues[i]));
    return system;
  }

  /// Keeps that many elastic modes, and returns the band that they cover.
  double keep(int count, const fem::ModalBasis& basis, ModalSystem& system) const {
    int kept = basis.rigid + count;
    const int known = basis.rigid + basis.modes;
    // Repeated modes are kept together, as one of them alone has an arbitrary direction.
    while (kept < known && basis.hertz(kept) < (1 + 1e-3) * basis.hertz(kept - 1)) ++kept;
    system.kept = kept;
    const double ceiling = kept == basis.rigid + available_
                               ? std::max(band_, basis.hertz(kept - 1))
                               : nearest_approach * basis.hertz(std::min(kept, known - 1));
    return accurate_band(system, band_ > 0 ? std::min(band_, ceiling) : ceiling, tolerance_);
  }

  void finish(ModalSystem& system, double band) const {
    system.band = band;
    for (std::size_t i = 0; i < system.sensors.size(); ++i) {
      auto& sensor = system.sensors[i];
      const double size = usual_size(system, i);
      sensor.spread_limit = tolerance_ * size;
      sensor.least_sd = std::min(1e-6, tolerance_ / 100) * size;
      // Velocities and accelerations are the most sensitive to the truncated high modes.
      if (sensor.derivative > 0) sensor.margin = 1.5;
    }
    const auto count = system.modes.size();
    system.initial_state.resize(2 * count);
    if (!settings_.settled) return;
    auto drives = nominal_values(system.inputs);
    if (system.formulas.size() > 0) {
      drives.resize(system.formulas.size());
      system.formulas.evaluate(nominal_values(system.inputs).data(), drives.data());
    }
    system.forces(drives, system.initial_state);
    for (std::size_t i = 0; i < count; ++i)
      system.initial_state[i] /= system.modes.eigenvalues()[i];
  }

  void describe(const ModalSystem& system, const fem::ModalBasis& basis,
                ReductionResult& reduced) const {
    auto& manifest = reduced.artifact.manifest;
    const int kept = static_cast<int>(system.kept) - basis.rigid;
    auto& notes = manifest.notes = reduced.results[0].notes;
    notes.insert(notes.end(), outputs_.notes().begin(), outputs_.notes().end());
    note_missing_modes(requested_, available_, manifest);
    if (requested_ > 0 && kept > requested_)
      notes.push_back(fmt::format("{} modes are kept, as mode {} is repeated.", kept, requested_));
    if (system.modes.rates().back() == 0)
      notes.emplace_back(
          "The model has no damping, so its vibration never decays. Add model.damping.");
    for (const auto& input : inputs_.fixed) {
      manifest.domain.fixed_inputs[input.name] = input.nominal;
      notes.push_back(
          fmt::format("{} is not just a load, so it is fixed at its nominal value, {:g}.",
                      input.name, input.nominal));
    }

    manifest.summary.push_back(
        fmt::format("modes: {}, from {:.4g} to {:.4g} Hz, for loads up to {:.3g} Hz", kept,
                    basis.hertz(basis.rigid), basis.hertz(basis.rigid + kept - 1), system.band));
    for (std::size_t i = 0; i < system.outputs.size(); ++i) {
      const double error = error_in_band(system, i);
      manifest.outputs[i].accuracy = {.kind = "estimate", .max_relative_error = error};
      manifest.summary.push_back(fmt::format("{}: estimated error at most {:.2g}% in that band",
                                             system.outputs[i].name, 100 * error));
    }
    manifest.add_provenance({{"unknowns", solid_->unknowns.count()}});
    manifest.quality = quality_record(
        system.band > 0 && system.band >= band_, tolerance_,
        fmt::format("With {} modes it is within {:g}% only up to {:.3g} Hz. {}", kept,
                    100 * tolerance_, system.band,
                    requested_ > 0 ? "Give reduced.band, and leave out reduced.modes."
                                   : "Lower reduced.band, or raise reduced.tolerance."));
  }

  Section section_;
  std::unique_ptr<fem::StructuralModel> model_;
  Request nominal_;
  fem::Transient::Settings settings_;
  std::shared_ptr<const fem::Solid> solid_;
  LoadInputs inputs_;
  ModalOutputs outputs_;
  int available_;
  int requested_ = 0;
  double band_ = 0;
  double tolerance_ = 0.01;
  bool fields_ = true;
};

}  // namespace

std::unique_ptr<Reduction> make_modal_reduction(const Study& study, MPI_Comm comm) {
  return std::make_unique<ModalReduction>(study, comm);
}

}  // namespace fieldcast::rom
