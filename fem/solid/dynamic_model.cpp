#include <nlohmann/json.hpp>
#include <numbers>

#include "fem/checkpoint.hpp"
#include "fem/models.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/structural_model.hpp"
#include "fem/solid/transient.hpp"

namespace fieldcast::fem {
namespace {

class DynamicModel : public StructuralModel {
 public:
  DynamicModel(const Study& study, MPI_Comm comm)
      : StructuralModel(
            study, comm, Structure::Time::present,
            {Quantity::Kind::mass, Quantity::Kind::displacement, Quantity::Kind::stress}),
        duration_(structure_.section.at("duration"), study.inputs, "", positive) {
    const auto& model = structure_.section;
    if (const auto step = model.find("time_step"))
      time_step_.emplace(*step, study.inputs, "", positive);
    if (const auto tolerance = model.find("time_tolerance"))
      tolerance_ = Expression(*tolerance, {}, "", {1e-6, 0.1, true})({});
    if (const auto start = model.find("initial_state"))
      settled_ = start->choice({"unloaded", "equilibrium"}) == "equilibrium";
    if (const auto prestress = model.find("prestress")) prestress_ = prestress->flag();
    if (const auto damping = model.find("damping")) read_damping(damping->section(), study.inputs);
    for (const auto& quantity : quantities_) read_timing(quantity.section, study.inputs);
    static_cast<void>(readings(structure_.nominal));

    structure_.require_density("a dynamic model");
    check(settled_ || prestress_ ? restrained : "");
    identity_ = model.canonical();
    for (const auto& quantity : quantities_) identity_ += quantity.section.canonical();
  }

  Result solve(const Request& request) override {
    const auto solid = solid_for(request);
    if (settled_ || prestress_) solid->require_restraint(restrained);
    const Transient::Settings settings{.duration = duration_(request.inputs),
                                       .damping = damping_(request.inputs),
                                       .settled = settled_,
                                       .prestress = prestress_,
                                       .time_step = time_step_ ? (*time_step_)(request.inputs) : 0,
                                       .tolerance = tolerance_,
                                       .level = request.fidelity.time,
                                       .fields = request.paraview};
    auto wanted = readings(request.inputs);
    auto gauges = make_gauges(quantities_, *solid);
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i].gauge = std::move(gauges[i]);
    Checkpoint checkpoint(comm_, request,
                          identity_ + provenance().dump() + request.paraview.string());

    const auto outcome = Transient(*solid, settings, wanted, checkpoint).run();
    Result result = solid->start_result();
    result.outputs = outcome.values;
    result.time_step = settings.duration / outcome.steps;
    result.figures["steps"] = outcome.steps;
    return result;
  }

 private:
  static constexpr std::string_view restrained = "Finding its equilibrium";

  void read_damping(const Section& section, std::span<const Input> inputs) {
    const auto read = [&](const std::optional<Setting>& setting) {
      return setting ? Expression(*setting, inputs, "", non_negative) : Expression();
    };
    const auto ratio = section.find("ratio");
    if (!ratio) {
      damping_ = [mass = read(section.find("mass")),
                  stiffness = read(section.find("stiffness"))](auto values) {
        return Damping{mass(values), stiffness(values)};
      };
      return;
    }
    const auto band = section.at("frequencies").list(2);
    damping_ = [ratio = read(ratio), low = Expression(band[0], inputs, "", positive),
                high = Expression(band[1], inputs, "", positive)](auto values) {
      const double a = 2 * std::numbers::pi * low(values);
      const double b = 2 * std::numbers::pi * high(values);
      return Damping{2 * ratio(values) * a * b / (a + b), 2 * ratio(values) / (a + b)};
    };
  }

  void read_timing(const Section& section, std::span<const Input> inputs) {
    auto& [statistic, time] = timings_.emplace_back();
    const auto instant = section.find("time");
    if (instant) time.emplace(*instant, inputs, "", non_negative);
    const auto over_time = section.find("over_time");
    if (!over_time) return;
    if (instant) throw InputError(over_time->place(), "stands beside 'time'. Keep one of the two.");
    const std::vector<std::string> names{"max", "min", "peak", "rms"};
    statistic = static_cast<Reading::Statistic>(
        1 + std::ranges::find(names, over_time->choice(names)) - names.begin());
  }

  [[nodiscard]] std::vector<Reading> readings(std::span<const double> inputs) const {
    const double duration = duration_(inputs);
    std::vector<Reading> result;
    for (const auto& [statistic, time] : timings_) {
      result.push_back({statistic, time ? (*time)(inputs) : duration});
      if (result.back().time > duration)
        throw InputError(time->place(),
                         "is {:g} s, after the run ends at {:g} s. Raise model.duration.",
                         result.back().time, duration);
    }
    return result;
  }

  Expression duration_;
  std::optional<Expression> time_step_;
  double tolerance_ = 3e-3;
  bool settled_ = false;
  bool prestress_ = false;
  std::function<Damping(std::span<const double>)> damping_ = [](auto) { return Damping{}; };
  std::vector<std::pair<Reading::Statistic, std::optional<Expression>>> timings_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Model> make_dynamic_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<DynamicModel>(study, comm);
}

}  // namespace fieldcast::fem
