#include "surrogate/fit.hpp"

#include <algorithm>

#include "app/cli/command.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "surrogate/table_data.hpp"

namespace fieldcast::cli {
namespace {

Json table_provenance(const std::filesystem::path& table) {
  Json provenance{{"file", table.filename().string()}};
  if (is_regular_file(table)) provenance["digest"] = digest(read_file(table));
  return provenance;
}

class FitTable final : public Command {
 public:
  Usage usage() override {
    return {
        "fit",
        "Fit a surrogate to a table of inputs and results",
        {{"TABLE", &table_, "A table with a header row", true},
         {"--output", &columns_.outputs, "The columns to predict", true},
         {"--to", &to_, "The .fcast file to write", true},
         {"--input", &columns_.inputs, "The input columns (default: all the others)"},
         {"--ignore", &columns_.ignored, "Columns that are neither inputs nor outputs"},
         {"--noise", &columns_.noise, "For each output, the column of its standard errors"},
         {"--range", &ranges_, "An input's range, as NAME=LOW:HIGH (default: as sampled)"},
         {"--cheap", &low_fidelity_,
          "A table of runs of a low-fidelity model, for a multi-fidelity fit"},
         {"--type", &options_.type, "kriging (default) or polynomial"},
         {"--kernel", &options_.kernel, "One kernel, such as matern52 (default: auto)"},
         {"--trend", &options_.trend, "constant, linear or quadratic (default: auto)"},
         {"--degree", &options_.degree, "A polynomial's degree (default: chosen)"},
         {"--no-warp", &no_warp_, "Learn no warps of the inputs and outputs"},
         {"--no-calibration", &no_calibration_, "Skip cross-validation; intervals are then narrow"},
         {"--spread-limit", &limits_, "OUTPUT=SD, above which a prediction is uncertain"},
         {"--seed", &seed_, "Seeds the folds and subsets (default: 1)"},
         {"--threads", &options_.threads, "Threads (default: one for each core)"},
         json_option(json_)}};
  }

  Exit run() override {
    complete_options();
    check_output_file("--to", to_, {table_, low_fidelity_});
    std::vector<std::string> notes;
    auto data = read_training_data(table_, low_fidelity_, columns_,
                                   [&](const std::string& text) { notes.push_back(text); });
    for (const auto& range : ranges_) declare_range(range, data.inputs);
    auto fit = fit_surrogate(data, options_);
    notes.insert(notes.end(), fit.notes.begin(), fit.notes.end());
    for (const auto& text : notes) note(text);

    auto& manifest = fit.artifact.manifest;
    manifest.notes = notes;
    manifest.add_provenance({{"table", table_provenance(table_)}});
    if (!low_fidelity_.empty())
      manifest.add_provenance({{"cheap_table", table_provenance(low_fidelity_)}});
    save_artifact(fit.artifact, to_);
    report(data, fit);
    return Exit::done;
  }

 private:
  void complete_options() {
    options_.warp = !no_warp_;
    options_.calibrate = !no_calibration_;
    options_.seed = seed_;
    const auto limits = assigned_values(limits_, columns_.outputs);
    for (std::size_t i = 0; i < limits.size(); ++i)
      if (limits[i]) options_.spread_limits[columns_.outputs[i]] = *limits[i];
    check_fit_options(options_);
  }

  void report(const TrainingData& data, const Fit& fit) const {
    if (json_) {
      Json result{{"artifact", absolute(to_).string()}, {"notes", fit.artifact.manifest.notes}};
      const auto entries = fit.artifact.manifest.json().at("outputs");
      for (std::size_t i = 0; i < entries.size(); ++i)
        result["outputs"][data.outputs[i].name] = entries[i];
      return print_json(result);
    }
    for (std::size_t i = 0; i < fit.outputs.size(); ++i) {
      const auto& accuracy = fit.outputs[i].accuracy;
      fmt::print("{}: held-out error {:.3g} ({:.2g}% of its variation), worst {:.3g}\n  {}\n",
                 data.outputs[i].name, accuracy.rmse, 100 * accuracy.relative_rmse,
                 accuracy.max_error, fit.outputs[i].model);
    }
    fmt::print("Wrote {}\n", to_.string());
  }

  std::filesystem::path table_;
  std::filesystem::path low_fidelity_;
  std::filesystem::path to_;
  TableColumns columns_;
  std::vector<std::string> ranges_;
  std::vector<std::string> limits_;
  FitOptions options_;
  int seed_ = 1;
  bool no_warp_ = false;
  bool no_calibration_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fit() { return std::make_unique<FitTable>(); }

}  // namespace fieldcast::cli
