#include "rom/modal/reduction.hpp"

#include <fmt/format.h>

#include "core/settings.hpp"
#include "fem/algebra/dense.hpp"
#include "fem/solid/dynamics/dynamic_model.hpp"
#include "rom/load_inputs.hpp"
#include "rom/manifest.hpp"
#include "rom/modal/band.hpp"
#include "rom/modal/basis.hpp"
#include "rom/modal/fields.hpp"
#include "rom/modal/outputs.hpp"

namespace fieldcast::rom {
namespace {

constexpr int modal_revision = 3;
constexpr int most_kept_modes = 500;
/// Modes found beyond those kept: to estimate the error, and to see an equal pair.
constexpr int spare_modes = 2;
/// Shapes for each load that stand for the modes left out. Fewer miss the ringing after a step at
/// some gauges altogether.
constexpr int shapes_per_load = 6;
/// Nearer than this to the first mode left out, even a slight excitation of it would count.
constexpr double nearest_approach = 0.8;

const Study& with_dynamic_model(const Study& study) {
  const auto model = study.root.at("model").section();
  if (const auto type = model.at("type"); type.text() != "dynamic")
    throw InputError(type.place(),
                     "is '{}', but a modal reduction is made from a 'dynamic' model, which states "
                     "the loads and the damping. Change it, or use reduced.type = \"parametric\".",
                     type.text());
  if (const auto temperature = model.find("temperature"))
    throw InputError(temperature->place(),
                     "a modal reduction has no thermal strain. Leave it out.");
  return study;
}

class ModalReduction final : public Reduction {
 public:
  ModalReduction(const Study& study, MPI_Comm comm)
      : section_(study.root.at("reduced").section()),
        model_(with_dynamic_model(study), comm),
        nominal_{nominal_values(study.inputs)},
        solid_(model_.solid_for(nominal_)),
        inputs_(separate_loads(*solid_, model_.quantities())),
        outputs_(model_.quantities(), section_),
        there_(solid_->elastic_modes()) {
    if (const auto band = section_.find("band"))
      band_ = measured(*band, measures::frequency).positive_number();
    if (const auto tolerance = section_.find("tolerance"))
      tolerance_ = number_between(*tolerance, 1e-6, 0.5);
    if (const auto fields = section_.find("fields")) fields_ = fields->flag();
    if (const auto modes = section_.find("modes"))
      asked_ = static_cast<int>(
          modes->integer(1, there_ > most_kept_modes ? most_kept_modes : 1'000'000));
    if (asked_ == 0 && band_ == 0)
      throw InputError(
          section_.place(),
          "has no size. Add `band`, the highest frequency of the loads in Hz, or `modes`.");
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(model_.provenance(), "modal", modal_revision);
  }

  [[nodiscard]] Json outline() const override {
    return {{"unknowns", solid_->unknowns.count()},
            {"loads", inputs_.loads.size()},
            {"outputs", outputs_.outputs().size()}};
  }

  Reduced build(const BuildContext& context) override {
    fem::System full(*solid_,
                     {.prestress = model_.settings(nominal_).prestress,
                      .repeats = shapes_per_load * static_cast<int>(inputs_.patterns.cols())});
    fem::Modes modes;
    for (int wanted = asked_ > 0 ? asked_ : 4;; wanted = std::min(2 * wanted, most_kept_modes)) {
      const int count = std::min(wanted + spare_modes, there_);
      context.notify(fmt::format("Finding {} modes.", count));
      modes = full.modes(count, modes.shapes);
      const auto basis = complete_modes(full, modes, inputs_.patterns, shapes_per_load);
      const fem::Vectors nodal = solid_->at_nodes(basis.shapes);
      auto system = project(basis, nodal);

      const int most = count == there_ && asked_ == 0 ? there_ : std::min(wanted, there_);
      double reach = 0;
      for (int kept = asked_ > 0 ? most : 1; kept <= most; ++kept)
        if (reach = keep(kept, basis, system); reach >= band_) break;
      if (reach < band_ && asked_ == 0 && count < there_ && wanted < most_kept_modes) continue;

      finish(system, reach);
      Reduced reduced{to_artifact(system), {nominal_}, {solid_->start_result()}};
      describe(system, basis, reduced);
      if (fields_) add_modal_fields(reduced.artifact, *solid_, nodal);
      return reduced;
    }
  }

 private:
  [[nodiscard]] ModalSystem project(const ModalBasis& basis, const fem::Vectors& nodal) const {
    const auto loads = fem::inner_products(inputs_.patterns, basis.shapes, solid_->partition);
    ModalSystem system{.inputs = inputs_.loads,
                       .outputs = outputs_.outputs(),
                       .sensors = outputs_.sensors(*solid_, nodal, inputs_.gravities),
                       .modes = Oscillators(basis.size()),
                       .loads = {loads.data(), loads.data() + loads.size()},
                       .shapes_per_load = shapes_per_load,
                       .formulas = inputs_.formulas};
    const auto [mass, stiffness] = model_.settings(nominal_).damping;
    for (int i = 0; i < basis.size(); ++i)
      system.modes.set(i, basis.eigenvalues[i],
                       ModalDamping{mass, stiffness}.rate(basis.eigenvalues[i]));
    return system;
  }

  /// Keeps that many elastic modes, and returns the band that they cover.
  double keep(int count, const ModalBasis& basis, ModalSystem& system) const {
    int kept = basis.rigid + count;
    const int known = basis.rigid + basis.modes;
    // Half of an equal pair would be a shape that points anywhere.
    while (kept < known && basis.hertz(kept) < (1 + 1e-3) * basis.hertz(kept - 1)) ++kept;
    system.kept = kept;
    const double ceiling = kept == basis.rigid + there_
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
      // The highest modes, for which no shape stands, weigh most in a rate.
      if (sensor.derivative > 0) sensor.margin = 1.5;
    }
    const auto count = system.modes.size();
    system.initial_state.resize(2 * count);
    if (!model_.settings(nominal_).settled) return;
    auto drives = nominal_values(system.inputs);
    if (system.formulas.size() > 0) {
      drives.resize(system.formulas.size());
      system.formulas.evaluate(nominal_values(system.inputs).data(), drives.data());
    }
    system.forces(drives, system.initial_state);
    for (std::size_t i = 0; i < count; ++i)
      system.initial_state[i] /= system.modes.eigenvalues()[i];
  }

  void describe(const ModalSystem& system, const ModalBasis& basis, Reduced& reduced) const {
    auto& manifest = reduced.artifact.manifest;
    const int kept = static_cast<int>(system.kept) - basis.rigid;
    auto& notes = manifest.notes = reduced.results[0].notes;
    notes.insert(notes.end(), outputs_.notes().begin(), outputs_.notes().end());
    note_missing_modes(asked_, there_, manifest);
    if (asked_ > 0 && kept > asked_)
      notes.push_back(fmt::format("{} modes are kept, as mode {} has an equal.", kept, asked_));
    if (system.modes.rates().back() == 0)
      notes.emplace_back("The model has no damping, so it rings for ever. Add model.damping.");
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
    manifest.quality =
        quality_record(system.band > 0 && system.band >= band_, tolerance_,
                       fmt::format("With {} modes it is within {:g}% only up to {:.3g} Hz. {}",
                                   kept, 100 * tolerance_, system.band,
                                   asked_ > 0 ? "Give reduced.band, and leave out reduced.modes."
                                              : "Lower reduced.band, or raise reduced.tolerance."));
  }

  Section section_;
  fem::DynamicModel model_;
  Request nominal_;
  std::shared_ptr<const fem::Solid> solid_;
  LoadInputs inputs_;
  ModalOutputs outputs_;
  int there_;  ///< The elastic modes that the mesh has.
  int asked_ = 0;
  double band_ = 0;
  double tolerance_ = 0.01;
  bool fields_ = true;
};

}  // namespace

std::unique_ptr<Reduction> make_modal_reduction(const Study& study, MPI_Comm comm) {
  return std::make_unique<ModalReduction>(study, comm);
}

}  // namespace fieldcast::rom
