#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/cli/artifact_command.hpp"
#include "core/table.hpp"
#include "runtime/artifact.hpp"
#include "runtime/components/classifier.hpp"

namespace fieldcast::cli {
namespace {

constexpr std::size_t explanations_shown = 5;

/// Sets each missing standard deviation to `share` of the reading. A reading near zero counts as a
/// tenth of the largest one with the same unit.
void add_noise(MeasurementSet& survey, const ComponentLibrary& library, double share) {
  for (auto& [output, value, sd] : survey) {
    double size = std::abs(value);
    for (const auto& other : survey)
      if (output >= library.modes &&
          library.outputs[other.output].unit == library.outputs[output].unit)
        size = std::max(size, 0.1 * std::abs(other.value));
    if (std::isnan(sd)) sd = share * size;
  }
}

std::vector<MeasurementSet> read_surveys(const std::filesystem::path& file,
                                         const ComponentLibrary& library,
                                         std::optional<double> noise) {
  const auto names = names_of(library.outputs);
  TableReader table(file, names);
  std::vector<std::optional<std::size_t>> columns;
  std::vector<std::optional<std::size_t>> noise_columns;
  for (const auto& name : names) {
    columns.push_back(table.find(name));
    noise_columns.push_back(table.find(name + "_sd"));
  }
  std::vector<MeasurementSet> surveys;
  while (table.next()) {
    MeasurementSet survey;
    for (std::size_t output = 0; output < names.size(); ++output) {
      const double value = columns[output] ? table.number(*columns[output]) : std::nan("");
      if (std::isnan(value)) continue;
      const double sd = noise_columns[output] ? table.number(*noise_columns[output]) : std::nan("");
      if (std::isinf(value)) throw table.not_a_number(*columns[output]);
      if (sd <= 0 || std::isinf(sd))
        throw InputError(table.place(*noise_columns[output]),
                         "is {:g}. Make it finite and above 0.", sd);
      if (std::isnan(sd) && !noise)
        throw InputError(table.place(*columns[output]),
                         "its noise is not known. Add --noise 0.02 for 2%, or a column {}_sd.",
                         names[output]);
      survey.push_back({output, value, sd});
    }
    add_noise(survey, library, noise.value_or(0));
    if (!survey.empty()) surveys.push_back(std::move(survey));
  }
  if (surveys.empty())
    throw InputError({file.string()}, "has no readings. Give it a column for any of: {}.",
                     fmt::join(names, ", "));
  return surveys;
}

std::string altered_in(const ComponentLibrary& library, const Hypothesis& explanation) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < library.components.size(); ++i)
    if (const auto& component = library.components[i]; explanation.variants[i] > 0)
      parts.push_back(component.name + " " + component.variants[explanation.variants[i]].name);
  return parts.empty() ? "all pristine" : fmt::format("{}", fmt::join(parts, ", "));
}

Json diagnosis_record(const ComponentLibrary& library, const Diagnosis& diagnosis,
                      std::span<const Hypothesis> shown) {
  Json record{{"status", diagnosis.explained ? "ok" : "uncertain"},
              {"assemblies", diagnosis.hypotheses.size()},
              {"most_altered", diagnosis.most_altered}};
  for (const auto& explanation : shown)
    record["explanations"].push_back(
        {{"probability", explanation.probability}, {"misfit", explanation.misfit}});
  for (std::size_t i = 0; i < library.components.size(); ++i) {
    const auto& [name, coordinates, variants] = library.components[i];
    for (std::size_t v = 0; v < variants.size(); ++v)
      record["components"][name][variants[v].name] = diagnosis.probabilities[i][v];
    for (std::size_t k = 0; k < shown.size(); ++k)
      record["explanations"][k]["variants"][name] = variants[shown[k].variants[i]].name;
  }
  return record;
}

class Classify final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {
        "classify", "Find the component variants that best explain sensor readings",
        around({{"--readings", &readings_,
                 "A table with a column for each output that was measured", true},
                {"--noise", &noise_, "The readings' standard deviation, as a share of their size"},
                {"--load-sd", &load_sd_,
                 "The load's standard deviation from row to row, as a share of its size"}})};
  }

  Exit run() override {
    if (noise_ && !(*noise_ > 0 && *noise_ < 1))
      throw InputError({.key = "--noise"},
                       "is {:g}. Give a share between 0 and 1, such as 0.02 for 2%.", *noise_);
    if (load_sd_ && !(*load_sd_ >= 0 && *load_sd_ <= 100))
      throw InputError({.key = "--load-sd"},
                       "is {:g}. Give a share from 0 to 100, such as 0.1 for 10%.", *load_sd_);
    const auto artifact = load();
    ComponentAssembly assembly(artifact);
    const auto& library = assembly.library();
    const auto diagnosis =
        classify(assembly, read_surveys(readings_, library, noise_), load_sd_.value_or(0));
    const auto shown = std::span(diagnosis.hypotheses)
                           .first(std::min(explanations_shown, diagnosis.hypotheses.size()));

    const auto varied = std::ranges::count_if(
        library.components, [](const auto& one) { return one.variants.size() > 1; });
    if (diagnosis.most_altered < static_cast<std::size_t>(varied))
      note(fmt::format("Only assemblies with at most {} altered components were considered.",
                       diagnosis.most_altered));
    if (!diagnosis.explained)
      note(
          "warning: no assembly explains the readings within their noise. Check the noise and the "
          "load (--load-sd), or add variants.");
    auto record = diagnosis_record(library, diagnosis, shown);
    if (const auto doubt = doubt_about(artifact); !doubt.empty())
      record.update({{"status", "uncertain"}, {"reason", doubt}});
    if (json_) print_json(record);
    for (const auto& explanation : json_ ? shown.first(0) : shown)
      fmt::print("{:6.2f}%  {} (misfit {:.2g} sd)\n", 100 * explanation.probability,
                 altered_in(library, explanation), explanation.misfit);
    return Exit::done;
  }

 private:
  std::filesystem::path readings_;
  std::optional<double> noise_;
  std::optional<double> load_sd_;
};

}  // namespace

std::unique_ptr<Command> make_classify() { return std::make_unique<Classify>(); }

}  // namespace fieldcast::cli
