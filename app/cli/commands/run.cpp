#include "app/cli/command.hpp"
#include "app/cli/progress_bar.hpp"
#include "app/cli/run_outcome.hpp"
#include "app/pipeline/cost_estimate.hpp"
#include "app/pipeline/field_model.hpp"
#include "app/pipeline/reduce.hpp"
#include "app/pipeline/stop.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "app/report/wording.hpp"
#include "core/table.hpp"
#include "runtime/store.hpp"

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

/// A run overwrites its files, so refuse a folder where files of those names have another origin.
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
        "Build and publish a study's surrogate or reduced model, or resume doing so",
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
         {"--dry-run", &dry_run_, "Check the study, and estimate its cost from a few trial points"},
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
    return !dry_run_ ? publish(plan) : plan.reduced ? outline(plan) : print_cost(plan);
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
    return std::clamp(available_cores() / options_.ranks_per_point, 1,
                      static_cast<int>(design.count * design.runs_a_point()));
  }

  Exit publish(const app::Plan& plan) {
    // Fail early for a new name. For a known one, a read-only store may hold the result already.
    if (const Store store(options_.store); store.versions(plan.study.name).empty())
      store.check_writable(plan.study.name);
    app::stop_on_signals();
    ProgressBar bar;
    options_.watch = [&](const campaign::Progress& progress) { bar.show(progress); };
    options_.notify = [&](const std::string& message) {
      bar.erase();
      note(message);
    };
    return report_outcome(app::run_study(plan, options_), json_);
  }

  [[nodiscard]] Exit outline(const app::Plan& plan) const {
    const auto outline = app::outline_reduced(plan, options_);
    if (json_) {
      print_json(outline);
      return Exit::done;
    }
    fmt::print("The study is valid.\n");
    for (const auto& item : outline.items())
      fmt::print("{}: {}\n", item.key(),
                 (item.value().contains("total") ? item.value()["total"] : item.value()).dump());
    return Exit::done;
  }

  [[nodiscard]] Exit print_cost(const app::Plan& plan) const {
    const auto cost = app::estimate_cost(plan, options_);
    if (plan.convergence)
      note("The estimate is for the study's own mesh. The convergence stage may choose another.");
    if (json_) {
      print_json(
          {{"points", {{"total", cost.points}, {"recorded", cost.recorded}, {"tried", cost.tried}}},
           {"workers", options_.workers},
           {"unknowns", cost.unknowns},
           {"seconds_per_point", cost.seconds_per_point},
           {"core_seconds", cost.core_seconds},
           {"wall_seconds", cost.wall_seconds},
           {"bytes_per_worker", cost.bytes_per_worker},
           {"memory_bytes", cost.memory_bytes},
           {"disk_bytes", cost.disk_bytes}});
      return Exit::done;
    }
    fmt::print("The study is valid.\n");
    fmt::print("points:    {} to run, of {}\n", cost.points - cost.recorded, cost.points);
    fmt::print("a point:   {}, from a trial of {}\n", duration_text(cost.seconds_per_point),
               cost.tried);
    if (cost.unknowns > 0) fmt::print("unknowns:  {}\n", cost.unknowns);
    fmt::print("core time: {}\n", duration_text(cost.core_seconds));
    fmt::print("wall time: {} with --ranks {}, before the fit\n", duration_text(cost.wall_seconds),
               options_.workers);
    fmt::print("memory:    {:.0f} MB for each worker, {:.0f} MB in all\n",
               cost.bytes_per_worker / 1e6, cost.memory_bytes / 1e6);
    fmt::print("disk:      {:.0f} MB\n", cost.disk_bytes / 1e6);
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
};

}  // namespace

std::unique_ptr<Command> make_run() { return std::make_unique<RunStudy>(); }

}  // namespace fieldcast::cli
