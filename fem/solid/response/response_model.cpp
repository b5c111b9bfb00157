#include <complex>

#include "fem/solid/errors/local_buckling.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/response/response_errors.hpp"
#include "fem/solid/stiffness_cache.hpp"
#include "fem/solid/structural_model.hpp"
#include "fem/solid/weights.hpp"

namespace fieldcast::fem {
namespace {

/// The nodal forces of the loads and of the shaking base, as a real and an imaginary column.
Vectors complex_forces(const Solid& solid) {
  const auto& structure = solid.structure;
  Vectors forces = solid.at_rest(2);
  if (structure.gravity)
    forces.col(0) = Loading(solid, {}, structure.gravity).forces() +
                    added_mass_forces(solid, (*structure.gravity)(solid.inputs));
  for (const auto& load : structure.loads) {
    const double phase = load.phase(solid.inputs) * std::numbers::pi / 180;
    forces += Loading(solid, {&load, 1}, std::nullopt).forces() *
              Eigen::RowVector2d(std::cos(phase), std::sin(phase));
  }
  return forces;
}

/// A nodal vector for each coordinate of a SteadyVibration.
Vectors nodal_shapes(const Solid& solid, const ModalBasis& basis) {
  Vectors shapes = solid.at_rest(basis.size() + 2);
  shapes.leftCols(basis.size()) = solid.at_nodes(basis.shapes);
  if (const auto& gravity = solid.structure.gravity)
    shapes.col(basis.size()).head(3 * solid.mesh.node_count()) =
        -(*gravity)(solid.inputs).replicate(solid.mesh.node_count(), 1);
  return shapes;
}

/// Steady vibration under harmonic or random loads, by mode superposition with residual vectors.
class ResponseModel : public StructuralModel {
 public:
  ResponseModel(const Analysis& analysis, MPI_Comm comm, bool random)
      : StructuralModel(
            analysis, comm, Structure::Time::periodic,
            {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::velocity,
             Quantity::Kind::acceleration, Quantity::Kind::stress},
            true),
        random_(random) {
    const auto& keys = analysis.keys;
    const auto& inputs = structure_.inputs;
    if (const auto spectrum = random ? keys.at("psd") : keys.find("amplitude"))
      spectrum_.emplace(*spectrum, inputs, FrequencyCurve::Beyond::zero);
    if (const auto band = keys.find("band"))
      band_.emplace(*band, inputs);
    else if (spectrum_ && spectrum_->is_table())
      band_.emplace(spectrum_->ends());
    if (const auto sweep = keys.find("sweep")) {
      sweep_ = static_cast<int>(sweep->integer(2, 100'000));
      if (!band_)
        throw InputError(sweep->place(), "has no frequencies to run over. Add band = [low, high].");
    }
    for (auto& quantity : quantities_)
      quantity.output.unit =
          statistics_.emplace_back(quantity, structure_, random, band_).unit(quantity.output);

    structure_.require_density(random ? "a random model" : "a harmonic model");
    if (structure_.preload.spin)
      throw InputError(
          structure_.preload.spin->axis.place(),
          "cannot preload a vibration, whose Coriolis forces are not modelled. Leave it out.");
    if (!structure_.loaded())
      throw InputError(keys.place(), "has nothing to shake it. Add loads, or a base_acceleration.");
    if (highest_frequency(structure_.nominal) == 0)
      throw InputError(keys.place(), "has no frequencies. Add band = [low, high].");
    stiffness_->expect(true, solves);
  }

  [[nodiscard]] Effects effects(std::size_t input) const override {
    auto found = StructuralModel::effects(input);
    found.add_if(spectrum_ && spectrum_->uses_input(input), Effect::load);
    for (const auto& statistic : statistics_)
      found.add_if(statistic.uses_input(input), Effect::timing);
    return found;
  }

 private:
  static constexpr int solves = 8;
  /// The modes reach this far above the loads, and this many residual vectors for each pattern of
  /// load stand for the rest.
  static constexpr double mode_reach = 1.5;
  static constexpr int residual_rounds = 4;

  void check(const Solid& nominal) const override {
    if (structure_.gravity) nominal.require_restraint("Shaking its base");
    StructuralModel::check(nominal);
  }

  [[nodiscard]] double highest_frequency(std::span<const double> inputs) const {
    double highest = band_ ? (*band_)(inputs)[1] : 0;
    for (std::size_t i = 0; i < statistics_.size(); ++i)
      if (quantities_[i].kind != Quantity::Kind::mass)
        highest = std::max(highest, statistics_[i].band(inputs)[1]);
    return highest;
  }

  [[nodiscard]] SteadyVibration::Signal signal(const std::vector<double>& inputs) const {
    if (!spectrum_) return {[](double) { return 1.0; }};
    return {[this, inputs](double hertz) {
              const double value = (*spectrum_)(inputs, hertz);
              return random_ ? std::sqrt(value) : value;
            },
            spectrum_->corners(inputs, highest_frequency(inputs))};
  }

  /// The points of a campaign that share their matrices also share their modes.
  const Modes& modes_of(const std::shared_ptr<System>& system, double hertz) {
    if (modes_system_.lock() != system || modes_hertz_ != hertz) {
      modes_ = modes_beyond(*system, hertz);
      modes_system_ = system;
      modes_hertz_ = hertz;
    }
    return modes_;
  }

  Result solve_alone(const Request& request) override {
    const auto solid = solid_for(request);
    const auto& partition = solid->partition;
    const auto preloaded = preloaded_solid(request);
    if (preloaded) preloaded->require_restraint("A preload");
    const auto state = preloaded ? prestressed(preloaded, {.repeats = solves})
                                 : Prestressed{.system = stiffness_->system_of(solid)};

    const Vectors forces = partition.share_of(solid->unknowns.loads(complex_forces(*solid)));
    const Vectors patterns = with_damper_loads(*solid, forces);
    const Modes& modes = modes_of(state.system, mode_reach * highest_frequency(request.inputs));
    const auto vibration_on = [&](const ModalBasis& basis) {
      const Vectors modal = inner_products(basis.shapes, forces, partition);
      return SteadyVibration({basis, *solid}, modal.col(0) + std::complex(0.0, 1.0) * modal.col(1),
                             signal(request.inputs));
    };
    const auto basis = complete_modes(*state.system, modes, patterns, residual_rounds);
    const auto vibration = vibration_on(basis);
    const Vectors shapes = nodal_shapes(*solid, basis);

    Result result = solid->start_result();
    const auto worst = read_outputs(*solid, shapes, vibration, result);
    if (structure_.can_yield())
      result.outputs.push_back(vibrating_yield_ratio(*solid, shapes, vibration) +
                               (preloaded ? yield_ratio(*preloaded, state.displacements) : 0));
    for (const double eigenvalue : modes.eigenvalues)
      result.lists["frequencies"].push_back(hertz_of(eigenvalue));
    hand_over(
        request, *solid, [&] { return fields(*solid, shapes, vibration, worst); }, result);
    if (!request.estimate_errors) return result;

    const auto smaller = complete_modes(*state.system, modes, patterns, residual_rounds / 2);
    Vectors momenta;
    state.system->matrices().mass().multiply(smaller.shapes, momenta);
    Eigen::MatrixXd to_whole = Eigen::MatrixXd::Zero(basis.size() + 2, smaller.size() + 2);
    to_whole.topLeftCorner(basis.size(), smaller.size()) =
        inner_products(basis.shapes, momenta, partition);
    to_whole.bottomRightCorner<2, 2>().setIdentity();
    const ResponseErrors errors(*solid, basis, shapes, vibration,
                                {vibration_on(smaller), to_whole});
    auto of_outputs = errors.of(quantities_, statistics_, worst, result.outputs);
    if (preloaded) doubt_stability(*preloaded, state.displacements, of_outputs);
    state_errors(std::move(of_outputs), result);
    result.lists["frequency_errors"] = errors.frequency_errors();
    return result;
  }

  std::vector<std::optional<WorstChannel>> read_outputs(const Solid& solid, const Vectors& shapes,
                                                        const SteadyVibration& vibration,
                                                        Result& result) const {
    Eigen::ArrayXd swept;
    if (sweep_ > 0) {
      const auto [low, high] = (*band_)(solid.inputs);
      swept.setLinSpaced(sweep_, low, high);
      result.lists["sweep"] = {swept.begin(), swept.end()};
    }
    std::vector<std::optional<WorstChannel>> worst(quantities_.size());
    for (std::size_t i = 0; i < worst.size(); ++i) {
      const auto& quantity = quantities_[i];
      const auto& statistic = statistics_[i];
      if (quantity.kind == Quantity::Kind::mass) {
        result.outputs.push_back(make_gauges({&quantity, 1}, solid)[0]({}));
        continue;
      }
      if (const auto [low, high] = statistic.band(solid.inputs); statistic.has_band())
        vibration.receptance().require_damping(low, high, structure_.analysis.place());
      result.outputs.push_back(
          worst[i].emplace(quantity, statistic, solid, shapes, vibration).measured.value);
      if (sweep_ == 0) continue;
      const Eigen::ArrayXd values = statistic.sweep(vibration, worst[i]->channel, swept);
      result.lists["sweep_of_" + quantity.output.name] = {values.begin(), values.end()};
    }
    return worst;
  }

  /// At the worst frequency of the band and of the outputs, or at three times the rms stress.
  [[nodiscard]] double vibrating_yield_ratio(const Solid& solid, const Vectors& shapes,
                                             const SteadyVibration& vibration) const {
    std::vector<ResponseStatistic> all;
    const auto stress = yield_ratio_of(structure_);
    if (band_) all.emplace_back(random_, *band_);
    for (std::size_t i = 0; i < statistics_.size(); ++i)
      if (quantities_[i].kind != Quantity::Kind::mass)
        all.push_back(statistics_[i].of_displacement());
    std::set<FrequencyBand> done;
    double highest = 0;
    for (const auto& statistic : all)
      if (const auto band = statistic.band(solid.inputs); done.insert(band).second) {
        if (statistic.has_band())
          vibration.receptance().require_damping(band[0], band[1], structure_.analysis.place());
        highest = std::max(highest, greatest_size(stress, statistic, solid, shapes, vibration));
      }
    return (random_ ? 3 : 1) * highest;
  }

  /// The amplitudes at the frequency of the first output, or the rms values over its band.
  [[nodiscard]] std::vector<Field> fields(
      const Solid& solid, const Vectors& shapes, const SteadyVibration& vibration,
      std::span<const std::optional<WorstChannel>> worst) const {
    std::vector<Field> all;
    const auto first =
        std::ranges::find_if(worst, [](const auto& each) { return each.has_value(); });
    if (first == worst.end()) return all;
    const auto statistic = statistics_[first - worst.begin()].of_displacement();
    const Eigen::MatrixXd state =
        statistic.state(vibration, (*first)->measured.hertz, solid.inputs);
    for (const auto& [name, kind] : {std::pair{"displacement", Quantity::Kind::displacement},
                                     {"von_mises", Quantity::Kind::stress}}) {
      const auto sizes = nodal_sizes({.section = structure_.section, .kind = kind}, statistic,
                                     solid, shapes, state)
                             .values;
      all.push_back({fmt::format("{}_{}", name, random_ ? "rms" : "amplitude"),
                     1,
                     {sizes.begin(), sizes.end()}});
    }
    for (int part = 0; part < 2 && !random_; ++part)
      all.emplace_back(shape_fields(solid, shapes.lazyProduct(state.col(part)))[0]).name =
          part == 0 ? "displacement_real" : "displacement_imaginary";
    return all;
  }

  bool random_;
  std::optional<FrequencyCurve> spectrum_;
  std::optional<BandSetting> band_;
  int sweep_ = 0;
  std::vector<ResponseStatistic> statistics_;  ///< One for each quantity.
  Modes modes_;
  std::weak_ptr<System> modes_system_;
  double modes_hertz_ = 0;
};

}  // namespace

std::unique_ptr<StructuralModel> read_harmonic(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<ResponseModel>(analysis, comm, false);
}

std::unique_ptr<StructuralModel> read_random(const Analysis& analysis, MPI_Comm comm) {
  return std::make_unique<ResponseModel>(analysis, comm, true);
}

}  // namespace fieldcast::fem
