#include "app/pipeline/update.hpp"

#include "app/cli/command.hpp"
#include "decks/write_back.hpp"
#include "runtime/artifact.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {
namespace {

void print_parameters(const Json& result) {
  for (const auto& item : result.at("parameters").items()) {
    const auto number = [&](const char* key) { return item.value().at(key).get<double>(); };
    fmt::print("{} = {} (sd {:.2g}; 95% interval {:.5g} to {:.5g}; was {:.5g})\n", item.key(),
               with_unit(number("value"), item.value().at("unit"), 6), number("sd"), number("low"),
               number("high"), number("before"));
  }
  const auto& posterior = result.at("posterior");
  fmt::print("posterior: {} samples, effective sample size {:.0f}; R-hat {:.3f}\n\n",
             posterior.at("samples").get<int>(), posterior.at("effective_size").get<double>(),
             posterior.at("r_hat").is_number() ? posterior["r_hat"].get<double>() : INFINITY);
}

void print_pairs(const Json& result) {
  fmt::print("measured, Hz   model, Hz  mode   before    after    MAC\n");
  for (const auto& pair : result.at("pairs")) {
    const double measured = pair.at("measured");
    fmt::print("{:12.6g}{:12.6g}{:6}{:+8.2f}%{:+8.2f}%{:>7}{}\n", measured,
               pair.at("model").get<double>(), pair.at("model_mode").get<int>(),
               100 * (pair.at("before").get<double>() / measured - 1),
               100 * pair.at("error").get<double>(),
               pair.at("mac").is_number() ? fmt::format("{:.3f}", pair["mac"].get<double>()) : "-",
               pair.at("fitted") == true ? "" : "  (not fitted)");
  }
  const auto& fit = result.at("fit");
  fmt::print("mean error: {:.3g}%, from {:.3g}%\n\n", 100 * fit.at("mean_error").get<double>(),
             100 * fit.at("mean_error_before").get<double>());
}

void print_readings(const Json& readings) {
  constexpr std::size_t most = 30;
  fmt::print("{:20}{:>12}{:>12}{:>12}\n", "output", "measured", "before", "after");
  for (std::size_t i = 0; i < std::min(readings.size(), most); ++i) {
    const auto number = [&](const char* key) { return readings[i].at(key).get<double>(); };
    fmt::print("{:20}{:12.6g}{:12.6g}{:12.6g}\n", readings[i].at("output").get<std::string>(),
               number("measured"), number("before"), number("model"));
  }
  if (readings.size() > most) fmt::print("and {} more: see the report\n", readings.size() - most);
  fmt::print("\n");
}

class Update final : public Command {
 public:
  Usage usage() override {
    return {
        "update",
        "Calibrate a model's inputs against measured modes or outputs",
        {study_argument(study_),
         {"--measured", &options_.measured, "A table or a universal file", true},
         {"--dir", &options_.folder, "For the report and the samples (default: NAME.update)"},
         store_option(options_.store),
         {"--model", &options_.model,
          "The version to start from, or 'none' (default: the current NAME.model)"},
         {"--samples", &options_.samples, "Posterior samples (default: the study's, else 4000)"},
         {"--seed", &options_.seed, "Seeds the sampler (default: the study's, else 1)"},
         {"--trial", &options_.trial, "Publish no version, so that nothing becomes stale"},
         {"--write-deck", &copy_,
          "Copy the study's deck into this folder, with the updated values"},
         {"--ranks", &options_.ranks,
          "MPI ranks: they share the solves for modes, and run their own for outputs"},
         json_option(json_)}};
  }

  Exit run() override {
    const app::Plan plan(study_);
    if (options_.folder.empty()) options_.folder = plan.study.name + ".update";
    options_.notify = note;
    const auto model = plan.study.root.untracked().at("model").section();
    if (!copy_.empty() && !model.find("deck"))
      throw InputError(model.place(), "has no deck to copy. Leave out --write-deck.");
    auto result = app::update_model(plan, options_);
    if (!copy_.empty()) result["deck"] = write_deck(plan, model, result.at("parameters")).string();
    for (const auto& statement : result.at("identifiability")) note(statement);
    for (const auto& warning : result.at("warnings"))
      note("warning: " + warning.get<std::string>());
    json_ ? print_json(result) : print(result);
    if (!options_.trial) tell_of_stale(plan.study.name);
    return Exit::done;
  }

 private:
  static void print(const Json& result) {
    print_parameters(result);
    if (result.contains("readings"))
      print_readings(result["readings"]);
    else
      print_pairs(result);
    if (result.contains("version"))
      fmt::print("{}@{} {}.\n", result.at("name").get<std::string>(), result["version"].get<int>(),
                 result.at("new") == true ? "is published" : "was published already");
    for (const std::string key : {"artifact", "samples", "report", "deck"})
      if (result.contains(key)) fmt::print("{:10}{}\n", key + ":", result[key].get<std::string>());
  }

  [[nodiscard]] std::filesystem::path write_deck(const app::Plan& plan, const Section& model,
                                                 const Json& updated) const {
    auto inputs = nominal_values(plan.study.inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      if (const auto& name = plan.study.inputs[i].name; updated.contains(name))
        inputs[i] = updated[name].at("value");
    return decks::write_back(model, plan.study.inputs, inputs, copy_);
  }

  void tell_of_stale(const std::string& name) const {
    const Store store(options_.store);
    const auto version = store.current(name);
    if (!version) return;
    try {
      const auto file = store.resolve(name);
      if (const auto stale = staleness(load_manifest(file), file))
        note(fmt::format("{}@{} is {}", name, *version, stale->message()));
    } catch (const InputError& damaged) {
      note(fmt::format("warning: {}", damaged.what()));
    }
  }

  std::filesystem::path study_;
  std::filesystem::path copy_;
  app::UpdateOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_update() { return std::make_unique<Update>(); }

}  // namespace fieldcast::cli
