#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/cli/progress_bar.hpp"
#include "app/cli/run_reduced.hpp"
#include "app/pipeline/price.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "app/report/wording.hpp"

namespace fieldcast::cli {
namespace {

using report::duration_text;

void print_outcome(const app::RunOutcome& outcome) {
  const auto& manifest = outcome.manifest;
  const auto& points = manifest.at("provenance").at("points");
  fmt::print("{}@{} {}, from {} points ({} failed).\n", manifest.at("name").get<std::string>(),
             outcome.published.version,
             outcome.published.is_new ? "is published" : "was published already",
             points.at("ok").get<int>(), points.at("failed").get<int>());
  for (const auto& output : manifest.at("outputs")) {
    const auto& accuracy = output.at("accuracy");
    fmt::print("  {}: held-out error at most {}%, {} rms\n", output.at("name").get<std::string>(),
               report::rounded(100 * accuracy.at("max_relative_error").get<double>(), 2),
               with_unit(accuracy.at("rmse"), output.value("unit", ""), 2));
  }
  fmt::print("artifact: {}\nresults:  {}\nreport:   {}\n", outcome.published.file.string(),
             outcome.results.string(), outcome.report.string());
}

void explain_failed_gate(const app::RunOutcome& outcome) {
  for (const auto& check : outcome.manifest.at("quality").at("checks"))
    if (check.at("passed") == false)
      note(fmt::format("{}: {} is {:.3g}, and the study's limit is {:g}.",
                       check.at("output").get<std::string>(),
                       check.at("measure").get<std::string>(), check.at("measured").get<double>(),
                       check.at("limit").get<double>()));
  note(fmt::format(
      "error: version {} fails the quality gate, so it is not made current. Raise design.points, "
      "or narrow the ranges.",
      outcome.published.version));
}

class RunStudy final : public Command {
 public:
  Usage usage() override {
    return {"run",
            "Run a study's campaign, and fit and publish its surrogate; resumes if repeated",
            {study_argument(study_),
             {"--dir", &options_.folder, "The run folder (default: NAME.run)"},
             store_option(options_.store),
             {"--ranks", &ranks_, "Workers, each on its own points (default: one for each core)"},
             {"--dry-run", &dry_run_, "Check the study, and price it from a few trial points"},
             {"--retry-failed", &options_.retry_failed, "Run again the points that failed before"},
             json_option(json_)}};
  }

  Exit run() override {
    const app::Plan plan(study_);
    if (options_.folder.empty()) options_.folder = plan.study.name + ".run";
    options_.workers =
        ranks_.value_or(plan.reduced ? 1
                                     : std::min(app::available_cores(),
                                                static_cast<int>(plan.required_design().count)));
    app::check_ranks(options_.workers);
    options_.notify = note;
    if (plan.reduced)
      return (dry_run_ ? cli::outline_reduced : publish_reduced)(plan, options_, json_);
    return dry_run_ ? price(plan) : publish(plan);
  }

 private:
  Exit publish(const app::Plan& plan) {
    app::stop_on_signals();
    ProgressBar bar;
    options_.watch = [&](const campaign::Progress& progress) { bar.show(progress); };
    const auto outcome = app::run_study(plan, options_);
    const auto& quality = outcome.manifest.at("quality");
    if (json_) {
      auto accuracy = Json::object();
      for (const auto& output : outcome.manifest.at("outputs"))
        accuracy[output.at("name").get<std::string>()] = output.at("accuracy");
      print_json({{"name", plan.study.name},
                  {"version", outcome.published.version},
                  {"new", outcome.published.is_new},
                  {"artifact", outcome.published.file.string()},
                  {"results", outcome.results.string()},
                  {"report", outcome.report.string()},
                  {"points", outcome.manifest.at("provenance").at("points")},
                  {"accuracy", accuracy},
                  {"quality", quality}});
    } else {
      print_outcome(outcome);
    }
    if (quality.at("passed") == true) return Exit::done;
    explain_failed_gate(outcome);
    return Exit::failed;
  }

  [[nodiscard]] Exit price(const app::Plan& plan) const {
    const auto price = app::price_study(plan, options_);
    if (plan.convergence)
      note("The price is for the study's own mesh. The convergence stage may choose another.");
    if (json_) {
      print_json({{"points",
                   {{"total", price.points}, {"recorded", price.recorded}, {"tried", price.tried}}},
                  {"workers", options_.workers},
                  {"unknowns", price.unknowns},
                  {"seconds_per_point", price.seconds_a_point},
                  {"core_seconds", price.core_seconds},
                  {"wall_seconds", price.wall_seconds},
                  {"bytes_per_worker", price.bytes_a_worker}});
      return Exit::done;
    }
    fmt::print("The study is sound.\n");
    fmt::print("points:    {} to run, of {}\n", price.points - price.recorded, price.points);
    fmt::print("a point:   {}, from a trial of {}\n", duration_text(price.seconds_a_point),
               price.tried);
    if (price.unknowns > 0) fmt::print("unknowns:  {}\n", price.unknowns);
    fmt::print("core time: {}\n", duration_text(price.core_seconds));
    fmt::print("wall time: {} with --ranks {}, before the fit\n", duration_text(price.wall_seconds),
               options_.workers);
    fmt::print("memory:    {:.0f} MB for each worker\n", price.bytes_a_worker / 1e6);
    return Exit::done;
  }

  std::filesystem::path study_;
  app::RunOptions options_;
  std::optional<int> ranks_;
  bool dry_run_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run() { return std::make_unique<RunStudy>(); }

}  // namespace fieldcast::cli
