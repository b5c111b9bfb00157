#include "app/cli/artifact_command.hpp"
#include "app/cli/sampling_options.hpp"
#include "surrogate/propagation.hpp"

namespace fieldcast::cli {
namespace {

Json statistics_of(const OutputSample& sample, std::optional<double> limit) {
  Json statistics{
      {"mean", sample.mean()}, {"sd", sample.sd()}, {"surrogate_sd", sample.surrogate_sd()}};
  for (const double share : {0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99})
    statistics["quantiles"][fmt::format("{}", share)] = sample.quantile(share);
  if (limit) {
    statistics["above"] = share_record(sample.chance_above(*limit));
    statistics["above"]["limit"] = *limit;
  }
  return statistics;
}

void print_statistics(const Output& output, const OutputSample& sample,
                      std::optional<double> limit) {
  fmt::print(
      "{}: mean {}, sd {:.4g}, 95% between {:.6g} and {:.6g} (the surrogate's own sd: {:.2g})\n",
      output.name, with_unit(sample.mean(), output.unit, 6), sample.sd(), sample.quantile(0.025),
      sample.quantile(0.975), sample.surrogate_sd());
  if (!limit) return;
  const auto chance = sample.chance_above(*limit);
  fmt::print("  chance above {:g}: {:.4g} ({:.4g} to {:.4g})\n", *limit, chance.value, chance.low,
             chance.high);
}

class Propagate final : public ArtifactCommand {
 public:
  Usage usage() override {
    auto options = options_.options();
    options.push_back(assignment_option(
        "--above", limits_, "Give the chance that an output exceeds this, as NAME=VALUE"));
    return {"propagate", "Propagate the inputs' probability distributions to the outputs",
            around(options)};
  }

  Exit run() override {
    const Predictor predictor(load());
    const auto& outputs = predictor.outputs();
    const auto limits = assigned_values(limits_, names_of(outputs), "--above");
    const auto distributions = options_.distributions(predictor.inputs());
    const auto result = propagate(predictor, distributions, options_.sampling());
    if (result.refused_share > 0)
      note(
          fmt::format("warning: {:.3g}% of the samples are outside the surrogate's domain. The "
                      "figures describe the rest.",
                      100 * result.refused_share));

    auto json = options_.describe(predictor.inputs(), distributions);
    json.update(
        {{"refused_share", result.refused_share}, {"uncertain_share", result.uncertain_share}});
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (json_)
        json["outputs"][outputs[k].name] = statistics_of(result.outputs[k], limits[k]);
      else
        print_statistics(outputs[k], result.outputs[k], limits[k]);
    }
    if (json_) print_json(json);
    return Exit::done;
  }

 private:
  SamplingOptions options_;
  std::vector<std::string> limits_;
};

}  // namespace

std::unique_ptr<Command> make_propagate() { return std::make_unique<Propagate>(); }

}  // namespace fieldcast::cli
