#include "app/cli/command.hpp"
#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/cli/progress_bar.hpp"
#include "app/cli/run_reduced.hpp"
#include "app/pipeline/field_model.hpp"
#include "app/pipeline/price.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "app/report/wording.hpp"
#include "core/table.hpp"

namespace fieldcast::cli {
namespace {

using report::duration_text;

double seconds_in(const std::string& text) {
  constexpr std::array<double, 4> seconds{1, 60, 3600, 86400};
  const auto unit = std::string_view("smhd").find(text.back());
  const bool has_unit = unit < seconds.size();
  const auto number = parse_number(text.substr(0, text.size() - (has_unit ? 1 : 0)));
  if (!number || !(*number > 0))
    throw InputError({.key = "--time-limit"}, "is '{}'. Give seconds, or write 90m, 12h or 2d.",
                     text);
  return *number * (has_unit ? seconds[unit] : 1);
}

void print_outcome(const app::RunOutcome& outcome) {
  const auto& manifest = outcome.manifest;
  const auto& points = manifest.at("provenance").at("points");
  fmt::print("{}@{} {}, from {} points ({} failed).\n", manifest.at("name").get<std::string>(),
             outcome.published.version,
             outcome.published.is_new ? "is published" : "was published already",
             points.at("ok").get<int>(), points.at("failed").get<int>());
  const std::map<std::string, std::string> stops{{"target", "reached its target accuracy"},
                                                 {"points", "spent its budget of points"},
                                                 {"core_hours", "spent its budget of core-hours"},
                                                 {"exhausted", "found no more points to run"}};
  if (const auto stop = stops.find(manifest.at("provenance").value("stopped_by", ""));
      stop != stops.end())
    fmt::print("The adaptive design {}.\n", stop->second);
  for (const auto& output : manifest.at("outputs")) {
    const auto& accuracy = output.at("accuracy");
    fmt::print("  {}: held-out error at most {}%, {} rms\n", output.at("name").get<std::string>(),
               report::rounded(100 * accuracy.at("max_relative_error").get<double>(), 2),
               with_unit(accuracy.at("rmse"), output.value("unit", ""), 2));
  }
  for (const auto& field : manifest.value("fields", Json::array()))
    fmt::print("  {}, in {} modes: held-out error at most {}, {} rms\n",
               field.at("name").get<std::string>(), field.at("modes").get<int>(),
               with_unit(field.at("accuracy").at("max_error"), "", 2),
               with_unit(field.at("accuracy").at("rmse"), "", 2));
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

/// A run replaces its files at will, so they must not be someone else's.
void refuse_to_overwrite(const std::filesystem::path& folder) {
  for (const char* mark : {"journal", "reference.json", "reduced.key", "draft.fcast"})
    if (is_regular_file(folder / mark)) return;
  for (const char* name :
       {"results.csv", "report.html", "failures.log", "design", "runs", "fields"})
    if (exists(folder / name))
      throw InputError(
          {.key = "--dir"},
          "{} is not from an earlier run, and would be overwritten. Name another folder.",
          (folder / name).string());
}

class RunStudy final : public Command {
 public:
  Usage usage() override {
    return {
        "run",
        "Run a study's campaign, and fit and publish its surrogate; resumes if repeated",
        {study_argument(study_),
         {"--dir", &options_.folder, "The run folder (default: NAME.run)"},
         store_option(options_.store),
         {"--model", &model_,
          "The version of the field model, or 'none' (default: the current one)"},
         {"--ranks", &ranks_, "Workers, each on its own points (default: one for each core)"},
         {"--ranks-per-point", &options_.ranks_per_point, "The MPI ranks of each worker"},
         {"--launcher", &options_.launcher,
          "What starts the ranks, such as srun (default: $FIELDCAST_LAUNCHER, else mpiexec)"},
         {"--time-limit", &time_limit_,
          "Stop with status 75 after so many seconds, or 90m, 12h or 2d"},
         {"--points", &points_, "In place of the design's points"},
         assignment_option("--range", ranges_, "In place of an input's range, as NAME=LOW:HIGH"),
         {"--dry-run", &dry_run_, "Check the study, and price it from a few trial points"},
         {"--retry-failed", &options_.retry_failed, "Run again the points that failed before"},
         json_option(json_)}};
  }

  Exit run() override {
    app::Plan plan(study_);
    change(plan);
    app::adopt_for_campaign(plan, options_.store, model_, note);
    if (options_.folder.empty()) options_.folder = plan.study.name + ".run";
    if (!dry_run_) refuse_to_overwrite(options_.folder);
    app::check_ranks(ranks_.value_or(1), options_.ranks_per_point);
    options_.workers = ranks_.value_or(plan.reduced ? 1 : default_workers(plan));
    if (!time_limit_.empty()) {
      const double seconds = seconds_in(time_limit_);
      if (!dry_run_) app::stop_after(seconds);
    }
    options_.notify = note;
    if (plan.reduced)
      return (dry_run_ ? cli::outline_reduced : publish_reduced)(plan, options_, json_);
    return dry_run_ ? price(plan) : publish(plan);
  }

 private:
  void change(app::Plan& plan) const {
    for (auto inputs = plan.study.inputs; const auto& range : ranges_) {
      const auto input = declare_range(range, inputs);
      plan.set_range(input.name, input.low, input.high);
    }
    if (points_) plan.set_points(*points_);
  }

  [[nodiscard]] int default_workers(const app::Plan& plan) const {
    const auto& design = plan.required_design();
    return std::clamp(app::available_cores() / options_.ranks_per_point, 1,
                      static_cast<int>(design.count * design.runs_a_point()));
  }

  Exit publish(const app::Plan& plan) {
    app::stop_on_signals();
    ProgressBar bar;
    options_.watch = [&](const campaign::Progress& progress) { bar.show(progress); };
    options_.notify = [&](const std::string& message) {
      bar.erase();
      note(message);
    };
    const auto outcome = app::run_study(plan, options_);
    const auto& quality = outcome.manifest.at("quality");
    if (json_) {
      auto accuracy = Json::object();
      for (const auto& output : outcome.manifest.at("outputs"))
        accuracy[output.at("name").get<std::string>()] = output.at("accuracy");
      const auto& provenance = outcome.manifest.at("provenance");
      print_json({{"name", plan.study.name},
                  {"version", outcome.published.version},
                  {"new", outcome.published.is_new},
                  {"artifact", outcome.published.file.string()},
                  {"results", outcome.results.string()},
                  {"report", outcome.report.string()},
                  {"points", provenance.at("points")},
                  {"stopped_by", provenance.value("stopped_by", Json())},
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
                  {"bytes_per_worker", price.bytes_a_worker},
                  {"memory_bytes", price.bytes_in_all},
                  {"disk_bytes", price.disk_bytes}});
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
    fmt::print("memory:    {:.0f} MB for each worker, {:.0f} MB in all\n",
               price.bytes_a_worker / 1e6, price.bytes_in_all / 1e6);
    fmt::print("disk:      {:.0f} MB\n", price.disk_bytes / 1e6);
    return Exit::done;
  }

  std::filesystem::path study_;
  std::string model_;
  app::RunOptions options_;
  std::optional<int> ranks_;
  std::optional<int> points_;
  std::vector<std::string> ranges_;
  std::string time_limit_;
  bool dry_run_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_run() { return std::make_unique<RunStudy>(); }

}  // namespace fieldcast::cli
