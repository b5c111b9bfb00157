#include "fatigue/lifetime/lifetime.hpp"

#include <algorithm>
#include <cmath>

#include "app/cli/artifact_command.hpp"
#include "runtime/artifact.hpp"
#include "runtime/response.hpp"

namespace fieldcast::cli {
namespace {

class Lifetime final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"lifetime", "Sum a surrogate's fatigue damage over a site's scatter table",
            around({{"--table", &table_,
                     "The site's states: the inputs, and how often each row occurs", true},
                    {"--years", &years_, "The length of service (default: 25)"},
                    assignment_option("--set", assignments_,
                                      "An input that the table lacks, as NAME=VALUE"),
                    {"--output", &output_, "The output that is the damage (default: damage)"},
                    {"--seconds", &seconds_,
                     "The duration that the damage accrues over, if no fatigue model gave it"}})};
  }

  Exit run() override {
    const double years = above_zero("--years", years_.value_or(25));
    const auto artifact = load();
    Predictor predictor(artifact);
    const auto names = names_of(predictor.outputs());
    const std::size_t output = std::ranges::find(names, output_) - names.begin();
    if (output == names.size())
      throw InputError({.key = "--output"}, "there is no output '{}'. {}", output_,
                       suggest(output_, names));
    if (const auto& unit = predictor.outputs()[output].unit; !unit.empty())
      throw InputError({.key = "--output"},
                       "'{}' is in {}, but damage has no unit. Name another output.", output_,
                       unit);
    const double seconds = record_seconds(artifact);
    const auto states = fatigue::read_scatter_table(
        table_, predictor.inputs(), assigned_values(assignments_, names_of(predictor.inputs())));
    const auto year = fatigue::yearly_damage(predictor, output, seconds, states);
    if (year.covered < 0.99)
      note(
          fmt::format("warning: the table covers {:.3g}% of the time. The rest counts as harmless.",
                      100 * year.covered));

    const bool refused = year.status == Status::refused;
    const double mean = years * year.damage, sd = years * year.sd;
    const double low = std::max(0.0, mean - interval_reach * sd), high = mean + interval_reach * sd;
    Json json{{"status", to_string(year.status)},
              {"reason", year.reason},
              {"years", years},
              {"states", states.size()},
              {"covered", year.covered}};
    if (!refused)
      json.update({{"damage", {{"mean", mean}, {"sd", sd}, {"low", low}, {"high", high}}},
                   {"life", 1 / year.damage}});
    if (json_) {
      print_json(json);
    } else {
      if (!refused)
        fmt::print("damage in {:g} years: {:.3g} ({:.3g} to {:.3g})\nlife: {:.3g} years\n", years,
                   mean, low, high, 1 / year.damage);
      fmt::print("{}{}{}\n", to_string(year.status), year.reason.empty() ? "" : ": ", year.reason);
    }
    return refused ? Exit::refused : Exit::done;
  }

 private:
  [[nodiscard]] double record_seconds(const Artifact& artifact) const {
    if (seconds_) return above_zero("--seconds", seconds_);
    const Json::json_pointer stated("/provenance/model/fatigue/duration");
    const auto& document = artifact.manifest.document;
    if (!document.contains(stated) || !document.at(stated).is_number())
      throw InputError({artifact.file},
                       "does not state the duration that its damage accrues over. Add --seconds.");
    return above_zero("duration", document.at(stated).get<double>());
  }

  std::filesystem::path table_;
  std::vector<std::string> assignments_;
  std::string output_ = "damage";
  std::optional<double> years_;
  std::optional<double> seconds_;
};

}  // namespace

std::unique_ptr<Command> make_lifetime() { return std::make_unique<Lifetime>(); }

}  // namespace fieldcast::cli
