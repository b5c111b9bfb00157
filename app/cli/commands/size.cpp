#include <cmath>

#include "app/cli/command.hpp"
#include "twin/catalogue.hpp"
#include "twin/modes/sizing.hpp"

namespace fieldcast::cli {
namespace {

class Size final : public Command {
 public:
  Usage usage() override {
    return {"size",
            "Estimate how many scenarios fit a latency budget, and on what hardware",
            {{"MODEL", &model_, "A twin model or an artifact, to time"},
             {"--real-time-factor", &factor_, "Simulated over wall time, in place of MODEL"},
             {"--horizon", &horizon_, "The simulated time of a scenario (default: the model's)"},
             {"--budget", &budget_, "The seconds from a question to its answer", true},
             {"--overhead", &overhead_, "The seconds of those that go on other work"},
             {"--scenarios", &scenarios_, "How many each question needs (default: 1)"},
             {"--runs", &runs_, "Also estimate the cost of a campaign of this many runs"},
             {"--cores", &cores_, "The cores that the campaign has (default: 1)"},
             {"--cores-per-run", &cores_per_run_, "The cores behind the factor (default: 1)"},
             store_option(store_),
             json_option(json_)}};
  }

  Exit run() override {
    const auto demand = measured_demand();
    const auto sizing = twin::size_for(demand);
    Json result{{"real_time_factor", demand.real_time_factor},
                {"seconds_per_scenario", sizing.seconds_per_scenario},
                {"scenarios_that_fit", sizing.scenarios_that_fit},
                {"longest_horizon_seconds", sizing.longest_horizon},
                {"placement", sizing.placement},
                {"reason", sizing.reason}};
    auto text = fmt::format(
        "Real-time factor {:.4g}: a scenario takes {:.3g} s, and {} fit the budget.\n"
        "Placement: {}, as {}.\n",
        demand.real_time_factor, sizing.seconds_per_scenario, sizing.scenarios_that_fit,
        sizing.placement, sizing.reason);
    if (runs_) {
      above_zero("--cores", cores_);
      above_zero("--cores-per-run", cores_per_run_);
      const auto cost = twin::campaign_cost(above_zero("--runs", runs_),
                                            sizing.seconds_per_scenario, cores_per_run_, cores_);
      result["campaign"] = {{"core_hours", cost.core_hours}, {"days", cost.days}};
      text += fmt::format("The campaign costs {:.4g} core-hours, or {:.3g} days.\n",
                          cost.core_hours, cost.days);
    }
    print_either(result, text);
    return Exit::done;
  }

 private:
  [[nodiscard]] twin::Demand measured_demand() const {
    if (model_.empty() != factor_.has_value())
      throw InputError({}, "Give either a MODEL to time, or its --real-time-factor.");
    twin::Demand demand{
        .budget = above_zero("--budget", budget_),
        .overhead = overhead_.value_or(0) == 0 ? 0 : above_zero("--overhead", overhead_),
        .scenarios = std::llround(above_zero("--scenarios", scenarios_))};
    if (factor_) {
      demand.horizon = above_zero("--horizon", horizon_);
      demand.real_time_factor = above_zero("--real-time-factor", factor_);
      return demand;
    }
    const auto model = twin::open_model(model_, store_);
    const auto& about = model->description();
    const double horizon = above_zero("--horizon", horizon_ ? horizon_ : about.horizon);
    demand.horizon = horizon * about.seconds_per_unit;
    demand.real_time_factor = demand.horizon / twin::time_one_run(*model, horizon);
    demand.is_artifact = !twin::is_model_file(model_);
    return demand;
  }

  std::string model_;
  std::optional<double> factor_;
  std::optional<double> horizon_;
  std::optional<double> budget_;
  std::optional<double> overhead_;
  std::optional<double> runs_;
  int scenarios_ = 1;
  int cores_ = 1;
  int cores_per_run_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_size() { return std::make_unique<Size>(); }

}  // namespace fieldcast::cli
