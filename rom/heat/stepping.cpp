#include "rom/heat/stepping.hpp"

#include <numeric>

#include "core/digest.hpp"
#include "rom/heat/network_writer.hpp"
#include "rom/heat/replay.hpp"
#include "rom/heat/stepping_options.hpp"
#include "rom/manifest.hpp"
#include "runtime/response.hpp"
#include "surrogate/calibration.hpp"

namespace fieldcast::rom {
namespace {

/// Rise whenever the same study would give other histories, or another model from them.
constexpr int histories_revision = 1, stepping_revision = 1;

/// Multiples of eight fill the vector lanes.
constexpr std::array lump_counts{8, 16, 24, 32, 48, 64, 96, 128, 192, 256};

double root_mean_square(const std::vector<double>& values) {
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

const Study& heat_study(const Study& study) {
  const auto type = study.root.at("model").section().at("type");
  if (type.text() != "heat")
    throw InputError(study.root.at("reduced").section().at("type").place(),
                     "is for heat models. For a structure's motion, use \"modal\".");
  return study;
}

/// The histories that have any legs. Every third is held out: nothing is fitted to it.
struct Lessons {
  explicit Lessons(std::span<const History> histories) {
    for (const auto& history : histories) {
      if (history.legs.empty()) continue;
      ((training.size() + held_out.size()) % 3 == 2 ? held_out : training).push_back(history);
      temperatures.extend(history.temperatures);
    }
    if (held_out.empty())
      throw WorkError("too few runs of the full model got under way: {}",
                      std::ranges::find_if(histories, [](const History& history) {
                        return history.legs.empty();
                      })->failure);
  }

  std::vector<History> training, held_out;
  fem::heat::Range temperatures;
};

void record_accuracy(Artifact& artifact, const Lessons& lessons, double tolerance) {
  const auto errors = measure_errors(artifact, lessons.held_out);
  auto& manifest = artifact.manifest;
  for (std::size_t i = 0; i < errors.outputs.size() && !errors.outputs[i].empty(); ++i) {
    const auto& own = errors.outputs[i];
    manifest["model"]["outputs"][i]["sd"] =
        std::max(root_mean_square(own), quantile_of(own, 0.95) / interval_reach);
    manifest["outputs"][i]["accuracy"] = {{"rmse", root_mean_square(own)},
                                          {"max_error", std::ranges::max(own)},
                                          {"held_out", lessons.held_out.size()},
                                          {"figure", "estimate"}};
  }
  artifact.arrays["nodes/sd"].values = errors.columns;
  manifest["fields"] = Json::array({{{"name", "temperature"},
                                     {"components", 1},
                                     {"accuracy",
                                      {{"rmse", root_mean_square(errors.columns)},
                                       {"max_error", errors.worst()},
                                       {"held_out", lessons.held_out.size()},
                                       {"figure", "estimate"}}}}});
  const int lumps = manifest["model"]["lumps"], planes = manifest["model"]["planes"];
  manifest["summary"] = {
      fmt::format("{} lumps{} stand for {} nodes.", lumps,
                  planes > 1 ? fmt::format(" in each of {} planes", planes) : "",
                  lessons.held_out[0].nodes),
      fmt::format(
          "In {} histories that it had not seen, its field was off by at most {:.3g} K, and "
          "by {:.2g} K as a root mean square.",
          lessons.held_out.size(), errors.worst(), root_mean_square(errors.columns))};
  manifest["quality"] = quality_record(
      errors.worst() <= tolerance, tolerance,
      fmt::format("Its field is off by {:.3g} K, above the tolerance of {:.3g} K. "
                  "Raise reduced.tolerance or reduced.lumps, or lower model.time_tolerance.",
                  errors.worst(), tolerance));
}

class Stepping final : public Reduction {
 public:
  Stepping(const Study& study, MPI_Comm comm)
      : team_(comm), bench_(heat_study(study), MPI_COMM_SELF), options_(study, bench_) {
    for (const auto* table : {"model", "outputs"})
      if (const auto setting = study.root.find(table)) text_ += setting->canonical();
    for (const auto& input : study.inputs)
      text_ +=
          Json{input.name, input.low, input.high, input.nominal, input.logarithmic, input.integer}
              .dump();
    for (const auto& output : bench_.outputs()) text_ += output.name + " ";
    if (const auto design = study.root.find("design")) design_place_ = design->place();
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(bench_.provenance(), "stepping", stepping_revision);
  }
  [[nodiscard]] Json outline() const override {
    return {{"unknowns", bench_.geometry.reference().mesh->node_count()}};
  }
  [[nodiscard]] bool needs_design() const override { return true; }

  [[nodiscard]] Reduced build(const Workshop& workshop) override {
    if (workshop.design.size() < 3)
      throw InputError(design_place_,
                       "is too small to measure an error. Give it 3 points or more; "
                       "12 is usual.");
    const auto histories = run_histories(workshop);
    if (histories.empty()) return {};
    const Lessons lessons(histories);
    const double tolerance =
        options_.tolerance.value_or(0.005 * std::max(lessons.temperatures.span(), 1.0));
    Reduced reduced{.artifact = choose_network(lessons, tolerance, workshop.notify),
                    .requests = workshop.design,
                    .outputs = {{"history_seconds", "s"}, {"field_error", "K"}}};
    record_accuracy(reduced.artifact, lessons, tolerance);

    const auto errors = measure_errors(reduced.artifact, histories);
    for (std::size_t i = 0; i < histories.size(); ++i) {
      double seconds = 0;
      for (const auto& leg : histories[i].legs) seconds += leg.seconds;
      reduced.results.push_back({.failure = seconds > 0 ? "" : histories[i].failure,
                                 .outputs = {seconds, errors.largest[i]}});
    }
    return reduced;
  }

 private:
  /// Those that the folder holds already are not run again. Only the first rank gets them.
  std::vector<History> run_histories(const Workshop& workshop) {
    const auto folder = workshop.folder / "histories";
    const auto& design = workshop.design;
    std::vector<std::filesystem::path> files;
    files.reserve(design.size());
    for (const auto& point : design)
      files.push_back(folder /
                      digest(Json{text_, bench_.provenance(), histories_revision,
                                  options_.driving.driven, point.inputs, point.seed, files.size()}
                                 .dump()));
    team_.together([&] {
      create_directories(folder);
      for (std::size_t i = team_.rank(); i < design.size(); i += team_.ranks()) {
        if (load_history(files[i])) continue;
        workshop.notify(
            fmt::format("Running the full model: history {} of {}.", i + 1, design.size()));
        static_cast<void>(pose_on_one_mesh(bench_, design[i].inputs));
        run_history(bench_, options_.driving, design[i], i, files[i]);
      }
    });
    std::vector<History> histories;
    if (team_.rank() > 0) return histories;
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      if (std::ranges::count(files, folder / entry.path().stem()) == 0) remove(entry.path());
    for (const auto& file : files) {
      auto history = load_history(file);
      if (!history)
        throw WorkError("{} is missing. All ranks must share the folder.", file.string());
      histories.push_back(std::move(*history));
    }
    return histories;
  }

  /// The smallest that follows the training histories to within the tolerance, with some to spare
  /// for the others.
  Artifact choose_network(const Lessons& lessons, double tolerance, const Notify& notify) {
    const auto& inputs = options_.driving.inputs;
    const auto nominal = pose_on_one_mesh(bench_, nominal_values(inputs));
    const Slab slab(*nominal);
    const auto features = column_features(lessons.training, *nominal, slab.columns());
    auto partition = natural_partition(*nominal, slab);
    double step_change = 2.5 * tolerance, last_error = fem::heat::infinity;
    for (const auto* rung = lump_counts.begin();; ++rung) {
      const int wanted = options_.lumps.value_or(*rung);
      refine(partition, features, wanted);
      NetworkWriter writer(bench_, inputs, partition, lessons.temperatures, tolerance);
      bool met = false;
      const auto learn = [&, shapes = writer.readout()](double change) {
        writer.artifact.manifest["model"]["step_change"] = change;
        writer.set_readout(learn_readout(writer.artifact, lessons.training, shapes, tolerance));
        const double error = measure_errors(writer.artifact, lessons.training).worst();
        notify(fmt::format("With {} lumps and steps of {:.2g} K, the field is off by {:.3g} K.",
                           partition.count, change, error));
        met = error <= 0.9 * tolerance &&
              measure_errors(writer.artifact, lessons.held_out).worst() <= tolerance;
        return error;
      };
      const bool last = options_.lumps || partition.count < wanted || rung + 1 == lump_counts.end();
      double error = learn(step_change);
      // Where more lumps no longer help, or little is lacking, shorter steps may do.
      while (!met && (last || error > 0.8 * last_error || error < 1.1 * tolerance)) {
        const double before = std::exchange(error, learn(step_change / 2));
        if (!met && !(error < 0.9 * before)) {
          error = last ? learn(step_change) : before;
          break;
        }
        step_change /= 2;
      }
      last_error = error;
      if (!met && !last) continue;
      if (options_.lumps && partition.count != wanted)
        writer.artifact.manifest["notes"].push_back(
            fmt::format("{} lumps were asked for, but the {} {}.", wanted,
                        partition.count < wanted ? "histories tell apart only"
                                                 : "materials and boundaries need",
                        partition.count));
      writer.add_outputs();
      return std::move(writer.artifact);
    }
  }

  fem::Team team_;
  fem::heat::Workbench bench_;
  SteppingOptions options_;
  std::string text_;  ///< Of the study's sections that decide the histories.
  Place design_place_;
};

}  // namespace

std::unique_ptr<Reduction> make_stepping_reduction(const Study& study, MPI_Comm comm) {
  return std::make_unique<Stepping>(study, comm);
}

}  // namespace fieldcast::rom
