#include "fatigue/fatigue_model.hpp"

#include <nlohmann/json.hpp>

#include "fatigue/load_history.hpp"
#include "fatigue/tower_response.hpp"
#include "fatigue/wind.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/session.hpp"

namespace fieldcast::fatigue {
namespace {

constexpr int fatigue_revision = 2;

void require_si(const Study& study) {
  if (!study.units.is_si())
    throw InputError(study.root.at("units").place(),
                     "a fatigue model works in SI. Remove this key, and give each value that is "
                     "not in SI its unit, as in \"210 GPa\".");
}

void refuse_fields(const Request& request) {
  if (!request.paraview.empty())
    throw InputError(
        {.key = "--vtu"},
        "a fatigue model has no fields. To see its modes, solve the structure as a modal model.");
}

/// Counts recorded moments, with no structure.
class CountingModel final : public Model {
 public:
  CountingModel(const Study& study, const Section& model)
      : measures_(checked_measures(study)), history_(model.at("history").section(), measures_) {
    if (history_.hub())
      throw InputError(model.place(),
                       "has no geometry for the history's loads to act on. Describe the structure, "
                       "or remove force and moment.");
    static_cast<void>(model.find("type"));
    model.reject_unknown_keys();
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_of(measures_); }

  [[nodiscard]] Json provenance() const override {
    return {
        {"solver", "rainflow"},
        {"files", history_.digests()},
        {"fatigue", {{"revision", fatigue_revision}, {"duration", history_.stretch().duration}}}};
  }

  Result solve(const Request& request) override {
    refuse_fields(request);
    Result result;
    for (const auto& measure : measures_)
      result.outputs.push_back(history_.count(measure, request.inputs));
    result.figures["duration"] = history_.stretch().duration;
    return result;
  }

 private:
  static std::vector<FatigueMeasure> checked_measures(const Study& study) {
    auto measures = read_measures(study);
    for (const auto& measure : measures)
      if (!measure.channels())
        throw InputError(measure.level_place(),
                         "needs a structure, but the model has no geometry. Describe the "
                         "structure, or name a recorded moment in channels.");
    return measures;
  }

  std::vector<FatigueMeasure> measures_;
  LoadHistory history_;
};

class FatigueModel final : public Model {
 public:
  FatigueModel(const Study& study, MPI_Comm comm)
      : comm_(comm),
        structure_(study, fem::Structure::Time::absent),
        measures_(read_measures(study)) {
    const auto& model = structure_.section;
    read_loads(model, study.inputs);
    read_record(model);
    for (const auto& measure : measures_)
      if (!measure.channels()) levels_.push_back(measure.level());
    static_cast<void>(model.find("type"));
    model.reject_unknown_keys();
    structure_.geometry.refuse_unreal_size();
    structure_.require_density("a fatigue model");
    structure_.require_reducible("a fatigue model");
    if (!is_damped())
      throw InputError(model.place(),
                       "has no damping, and without it a resonance has no limit. Add some, such as "
                       "damping = {{ ratio = 0.01 }}.");
    static_cast<void>(checked_patterns({structure_, {structure_.nominal}, comm_}));

    // Steady loads count too, as they change the stiffness.
    for (std::size_t i = 0; i < study.inputs.size(); ++i)
      if (!structure_.effects(i).within({})) structural_inputs_.push_back(i);
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return outputs_of(measures_); }

  [[nodiscard]] Json provenance() const override {
    Json json{{"solver", fem::solver_provenance()},
              {"mesh", structure_.geometry.provenance()},
              {"body", structure_.summary()},
              {"fatigue",
               {{"revision", fatigue_revision}, {"duration", stretch_.duration}, {"band", band_}}}};
    if (history_) json["files"] = history_->digests();
    return json;
  }

  Result solve(const Request& request) override {
    refuse_fields(request);
    const auto& reduction = reduced_for(request);
    const auto& record = reduction.response.record();
    const auto& inputs = request.inputs;
    Result result = reduction.start;
    // A row for each record, and a column for each output.
    Eigen::ArrayXXd values(records_, measures_.size()), softened(values.rows(), values.cols());
    RandomStream seeds(request.seed, "records");
    for (int row = 0; row < records_; ++row) {
      const auto [hub, waves] = loads(record, inputs, row == 0 ? request.seed : seeds.bits());
      values.row(row) = measure(reduction.response.histories(hub, waves), record, inputs);
      if (request.estimate_errors)
        softened.row(row) = measure(reduction.softened->histories(hub, waves), record, inputs);
      if (wind_) result.figures["mean_thrust"] += hub.harmonics.row(0).head<2>().norm() / records_;
    }

    for (int i = 0; i < values.cols(); ++i) {
      const double value = result.outputs.emplace_back(measures_[i].pooled(values.col(i)));
      if (!request.estimate_errors) continue;
      // The second term is the stiffness's error. It also guards against chance agreement on
      // either side of a resonance peak. The third is for loads above the band.
      const double error =
          std::abs(measures_[i].pooled(softened.col(i)) - value) +
          (2 * reduction.frequency_error + 3 * std::sqrt(cut_share_)) * std::abs(value);
      result.errors.push_back(
          {measures_[i].channels() ? 0 : error, structure_.geometry.tolerance() * std::abs(value)});
    }
    if (history_) result.figures["duration"] = stretch_.duration;
    result.time_step = record.duration() / record.samples();
    return result;
  }

 private:
  struct CachedTower {
    std::vector<double> key;
    TowerResponse response;
    std::optional<TowerResponse> softened;
    double frequency_error = 0;
    Result start;
  };

  [[nodiscard]] bool recorded_hub() const { return history_ && history_->hub(); }

  /// Whether there is any damping at all. The reduction then checks each mode.
  [[nodiscard]] bool is_damped() const {
    const auto& law = structure_.damping;
    const auto& inputs = structure_.nominal;
    double sum = law(inputs).ratio(1) + law.loss_factor(inputs);
    for (int step = 1; step <= 100; ++step) sum += law.modal_ratio(inputs, band_ * step / 100);
    return sum > 0 || structure_.has_dampers();
  }

  void read_loads(const Section& model, std::span<const Input> inputs) {
    if (const auto wind = model.find("wind")) wind_.emplace(wind->section(), inputs);
    if (const auto waves = model.find("waves")) waves_.emplace(waves->section(), inputs);
    const auto elevation = waves_ ? waves_->elevation() : std::nullopt;
    if (const auto history = model.find("history")) {
      if (wind_)
        throw InputError(history->place(),
                         "and [model.wind] both describe the rotor's loads. Keep one of them.");
      history_.emplace(history->section(), measures_, elevation);
    }
    const auto require_history = [&](const std::optional<Setting>& channel) {
      if (channel && !history_)
        throw InputError(channel->place(),
                         "names a channel, but there is no file. Add [model.history].");
    };
    require_history(elevation);
    for (const auto& measure : measures_) require_history(measure.channels());
    if (!wind_ && !waves_ && !recorded_hub())
      throw InputError(model.place(),
                       "has no cyclic load. Add [model.wind] or [model.waves], or a force in "
                       "[model.history].");
  }

  void read_record(const Section& model) {
    if (const auto duration = model.find("duration")) {
      if (history_)
        throw InputError(duration->place(),
                         "is that of the history. Remove it, and give the history an end.");
      stretch_.duration = measured(*duration, measures::time).positive_number();
    }
    if (history_) stretch_ = history_->stretch();
    if (wind_) band_ = std::max(band_, wind_->highest_harmonic(structure_.inputs));
    if (const auto records = model.find("records"))
      records_ = static_cast<int>(records->integer(1, 10'000));
    if (const auto band = model.find("band"))
      band_ = measured(*band, measures::frequency).positive_number();
    else if (recorded_hub())
      band_ = history_->sufficient_band();
    if (const double harmonics = stretch_.duration * band_; harmonics < 16 || harmonics > 1e5)
      throw InputError(model.place(),
                       "duration × band is {:g} harmonics. Keep it from 16 to 100,000.", harmonics);
    if (!recorded_hub()) return;
    if (auto most = history_->most_above(band_); most.second > 1e-3)
      std::tie(cut_load_, cut_share_) = std::move(most);
  }

  [[nodiscard]] std::pair<HubLoad, WaveLoad> loads(const Record& record,
                                                   std::span<const double> inputs,
                                                   std::uint64_t seed) const {
    HubLoad hub;
    if (wind_) hub = wind_->load(record, inputs, seed);
    if (recorded_hub()) hub = history_->load(record);
    if (!waves_) return {hub, {}};
    return {hub, waves_->elevation() ? waves_->load(record, inputs, history_->surface(record))
                                     : waves_->load(record, inputs, seed)};
  }

  [[nodiscard]] Eigen::ArrayXd measure(Eigen::ArrayXXd moments, const Record& record,
                                       std::span<const double> inputs) const {
    if (history_) moments = history_->counted(record, moments);
    Eigen::ArrayXd values(measures_.size());
    for (Eigen::Index i = 0, section = 0; const auto& measure : measures_)
      values[i++] = measure.channels()
                        ? history_->count(measure, inputs)
                        : measure(moments.middleCols<2>(2 * section++), stretch_, inputs);
    return values;
  }

  [[nodiscard]] LoadPatterns checked_patterns(const fem::Solid& solid) const {
    solid.require_restraint("A fatigue model");
    const auto box = fem::bounding_box(solid.mesh);
    for (const auto& measure : measures_)
      if (!measure.channels() && (measure.level() < box.min().z() - 1e-9 * box.sizes().z() ||
                                  measure.level() >= box.max().z()))
        throw InputError(measure.level_place(),
                         "is {:g} m. Give a level within the body, from {:g} m up to below {:g} m.",
                         measure.level(), box.min().z(), box.max().z());
    const Hub* hub = wind_ ? &wind_->hub() : recorded_hub() ? &*history_->hub() : nullptr;
    return load_patterns(solid, hub, waves_ ? &*waves_ : nullptr);
  }

  [[nodiscard]] std::vector<std::string> notes_on(const ReducedTower& tower) const {
    std::vector<std::string> notes;
    if (cut_share_ > 0)
      notes.push_back(
          fmt::format("{:.1f}% of the variance of {} lies above the band. Raise model.band.",
                      100 * cut_share_, cut_load_));
    if (const double first = tower.frequencies()[0]; first > 0.8 * band_)
      notes.push_back(
          fmt::format("The loads end at {:g} Hz, so they miss the first resonance, at {:.3g} Hz. "
                      "Raise model.band.",
                      band_, first));
    if (recorded_hub() && history_->is_of_yaw_bearing() &&
        !structure_.section.sections("masses").empty())
      notes.emplace_back(
          "The yaw bearing's loads include the weight and inertia of the rotor and nacelle. If "
          "model.masses has them too, they count twice.");
    return notes;
  }

  const CachedTower& reduced_for(const Request& request) {
    const int level = request.fidelity.time;
    std::vector<double> key{1.0 * request.fidelity.mesh, 1.0 * level};
    for (const auto i : structural_inputs_) key.push_back(request.inputs[i]);
    if (reduction_ && reduction_->key == key && (reduction_->softened || !request.estimate_errors))
      return *reduction_;
    const fem::Solid solid(structure_, request, comm_);
    Record record(stretch_.duration, band_, level);
    const ReducedTower tower(solid, checked_patterns(solid), levels_,
                             record.hertz(record.harmonics()), request.estimate_errors);
    if (history_) record = history_->padded_record(band_, level, tower.settling_time());
    CachedTower made{key, {tower, record}, {}, tower.frequency_error(), solid.start_result()};
    if (request.estimate_errors) made.softened.emplace(tower.softened(), record);
    made.start.lists["frequencies"] = tower.frequencies();
    for (auto& note : notes_on(tower)) made.start.notes.push_back(std::move(note));
    return reduction_.emplace(std::move(made));
  }

  MPI_Comm comm_;
  fem::Structure structure_;
  std::vector<FatigueMeasure> measures_;
  std::vector<double> levels_;  ///< One for each measure that has no channels.
  std::optional<Wind> wind_;
  std::optional<Waves> waves_;
  std::optional<LoadHistory> history_;
  Stretch stretch_{600};
  double band_ = 2;
  std::string cut_load_;  ///< The recorded load that the band cuts most, if that matters.
  double cut_share_ = 0;  ///< Of its variance.
  int records_ = 1;
  std::vector<std::size_t> structural_inputs_;
  std::optional<CachedTower> reduction_;
};

}  // namespace

std::unique_ptr<Model> make_fatigue_model(const Study& study, MPI_Comm comm) {
  require_si(study);
  const auto model = study.root.at("model").section();
  if (model.find("history") && !model.find("geometry"))
    return std::make_unique<CountingModel>(study, model);
  return std::make_unique<FatigueModel>(study, comm);
}

}  // namespace fieldcast::fatigue
