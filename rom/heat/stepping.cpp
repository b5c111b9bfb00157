#include "rom/heat/stepping.hpp"

#include <iterator>
#include <utility>

#include "rom/heat/network_writer.hpp"
#include "rom/heat/replay.hpp"
#include "rom/heat/stepping_options.hpp"
#include "runtime/heat/network_record.hpp"

namespace fieldcast::rom {
namespace {

/// Raise these whenever the same study would give different histories, or a different model.
constexpr int histories_revision = 2, stepping_revision = 2;

/// Multiples of eight fill the vector lanes.
constexpr std::array aggregate_counts{8, 16, 24, 32, 48, 64, 96, 128, 192, 256};

const Study& heat_study(const Study& study) {
  const auto type = study.root.at("model").section().at("type");
  if (type.text() != "heat")
    throw InputError(study.root.at("reduced").section().at("type").place(),
                     "is for heat models. For a structure's motion, use \"modal\".");
  return study;
}

/// Splits the non-empty histories into training and validation sets. Every third design point goes
/// to the validation set, to which the network and its readout are not fitted.
struct HistorySets {
  explicit HistorySets(std::span<const History> histories) {
    const auto is_idle = [](const History& history) { return history.segments.empty(); };
    for (std::size_t first = 0, points = 0; first < histories.size();
         first += histories_per_point) {
      const auto own = histories.subspan(first, histories_per_point);
      if (std::ranges::all_of(own, is_idle)) continue;
      std::ranges::remove_copy_if(
          own, std::back_inserter(points++ % 3 == 2 ? validation : training), is_idle);
      for (const auto& history : own) {
        temperatures.extend(history.temperatures);
        in_duration.extend(history.in_duration);
      }
    }
    if (validation.empty())
      throw WorkError("too few runs of the full model completed a load segment: {}",
                      std::ranges::find_if(histories, is_idle)->source->result.failure);
  }

  std::vector<History> training, validation;
  fem::heat::Range temperatures, in_duration;
};

double root_mean_square(std::span<const ErrorSample> samples) {
  double squares = 0;
  for (const auto& sample : samples) squares += sample.error * sample.error;
  return std::sqrt(squares / std::max<double>(1, samples.size()));
}

double largest_of(std::span<const ErrorSample> samples) {
  return samples.empty() ? 0 : std::ranges::max(samples, {}, &ErrorSample::error).error;
}

/// `unfitted` is the error in kelvin that the polynomial fit of the network's arrays may add.
void record_spreads(Artifact& artifact, std::span<const History> histories,
                    const ReplayErrors& errors, double unfitted) {
  using Kind = NetworkGauge::Kind;
  auto record = read_network_record(artifact);
  for (std::size_t i = 0; i < errors.outputs.size(); ++i) {
    auto& [kind, sd, loads, lines, spread] = record.outputs[i];
    sd = 0.01 * root_mean_square(errors.outputs[i]);
    spread = fit_spread(errors.outputs[i], sd);
    if (kind != Kind::stored && kind != Kind::energy && kind != Kind::travel)
      spread[ErrorIndicators::one] += std::pow(unfitted / interval_reach, 2);
    spread[ErrorIndicators::size] += 1e-12;  // The steps are taken in single precision.
  }
  record.spread = fit_spread(errors.field, 0);
  write_network_record(record, artifact);
  artifact.arrays["nodes/sd"].values = column_shares(artifact, histories, record.spread);
}

void record_accuracy(Artifact& artifact, const HistorySets& sets) {
  const auto errors = measure_errors(artifact, sets.validation);
  const auto accuracy = [&](std::span<const ErrorSample> samples, double largest) {
    return AccuracyRecord{.rmse = root_mean_square(samples),
                          .max_error = largest,
                          .held_out = sets.validation.size(),
                          .figure = "estimate"};
  };
  auto& manifest = artifact.manifest;
  for (std::size_t i = 0; i < errors.outputs.size(); ++i)
    manifest.outputs[i].accuracy = accuracy(errors.outputs[i], largest_of(errors.outputs[i]));
  manifest.fields.push_back(
      {.name = "temperature", .accuracy = accuracy(errors.field, errors.worst())});
  const auto record = read_network_record(artifact);
  manifest.summary = {
      fmt::format("{} lumps{} stand for {} nodes.", record.aggregates,
                  record.planes > 1 ? fmt::format(" in each of {} planes", record.planes) : "",
                  sets.validation[0].nodes),
      fmt::format("In {} validation histories, the temperature error was at most {:.3g} K, and "
                  "{:.2g} K as a root mean square.",
                  sets.validation.size(), errors.worst(), root_mean_square(errors.field))};
}

/// `worst` is the largest error in any history; `unfitted` comes from fitting the array `rough`.
QualityRecord judge_network(double worst, double unfitted, const std::string& rough,
                            double tolerance) {
  if (unfitted > tolerance)
    return quality_record(
        false, tolerance,
        fmt::format(
            "The fit of its '{}' to the inputs errs by about {:.3g} K, above the tolerance of "
            "{:.3g} K. "
            "Write each formula as a sum of products, each of a function of the inputs and one of "
            "position and temperature, and let no input move the edge of a boundary. Or narrow the "
            "ranges.",
            rough, unfitted, tolerance));
  return quality_record(
      worst <= tolerance, tolerance,
      fmt::format("Its temperature error is {:.3g} K, above the tolerance of {:.3g} K. "
                  "Raise reduced.tolerance or reduced.lumps, or lower model.time_tolerance.",
                  worst, tolerance));
}

class Stepping final : public Reduction {
 public:
  explicit Stepping(const Study& study)
      : factory_(heat_study(study), MPI_COMM_SELF), options_(study, factory_) {
    for (const auto* table : {"model", "outputs"})
      if (const auto setting = study.root.find(table)) text_ += setting->canonical();
    for (const auto& input : study.inputs)
      text_ +=
          Json{input.name, input.low, input.high, input.nominal, input.logarithmic, input.integer}
              .dump();
    for (const auto& output : factory_.outputs()) text_ += output.name + " ";
    for (const auto& constraint : options_.excitation.constraints) text_ += constraint.text();
    if (const auto design = study.root.find("design")) design_place_ = design->place();
  }

  [[nodiscard]] Json provenance() const override {
    return reduced_provenance(factory_.provenance(), "stepping", stepping_revision);
  }
  [[nodiscard]] Json outline() const override {
    return {{"unknowns", factory_.geometry.reference().mesh->node_count()}};
  }
  [[nodiscard]] bool needs_design() const override { return true; }

  /// The tolerance and the number of aggregates are left out, so that changing them reuses the
  /// runs.
  [[nodiscard]] std::unique_ptr<Model> training_model() override {
    return make_history_model(
        factory_, options_.excitation,
        {text_, factory_.provenance(), histories_revision, options_.excitation.driven});
  }

  [[nodiscard]] std::vector<Request> training_requests(std::span<const Request> design) override {
    if (design.size() < 3)
      throw InputError(design_place_,
                       "is too small to measure an error. Give it 3 points or more; "
                       "12 is usual.");
    for (const auto& point : design) static_cast<void>(pose_on_one_mesh(factory_, point.inputs));
    return history_requests(design);
  }

  [[nodiscard]] ReductionResult build(const BuildContext& context) override {
    const std::vector<History> histories(context.runs.begin(), context.runs.end());
    const HistorySets sets(histories);
    const double tolerance =
        options_.tolerance.value_or(0.005 * std::max(sets.in_duration.span(), 1.0));
    auto writer = choose_network(sets, tolerance, context.notify);
    writer.complete();
    ReductionResult reduced{.artifact = std::move(writer.artifact),
                            .requests = context.design,
                            .outputs = {{"history_seconds", "s"}, {"field_error", "K"}}};
    const auto errors = measure_errors(reduced.artifact, histories);
    const auto& [rough, misfit] = writer.worst_fit();
    const double unfitted = misfit * sets.in_duration.span();
    record_spreads(reduced.artifact, histories, errors, unfitted);
    record_accuracy(reduced.artifact, sets);
    // No number of aggregates reproduces the overshoot of quadratic cells just after a jump.
    const bool is_out_of_reach =
        !options_.tolerance && !options_.aggregates && errors.worst() > tolerance;
    const double allowed = (is_out_of_reach ? 3 : 1) * tolerance;
    if (is_out_of_reach)
      reduced.artifact.manifest.notes.push_back(
          fmt::format("No size came within 0.5% of the range of temperatures, so the tolerance is "
                      "1.5%: {:.3g} K.",
                      allowed));
    reduced.artifact.manifest.quality = judge_network(errors.worst(), unfitted, rough, allowed);

    for (std::size_t first = 0; first < histories.size(); first += histories_per_point) {
      double seconds = 0, largest = 0;
      for (auto i = first; i < first + histories_per_point; ++i) {
        for (const auto& segment : histories[i].segments) seconds += segment.seconds;
        largest = std::max(largest, errors.largest[i]);
      }
      reduced.results.push_back({.failure = seconds > 0 ? "" : context.runs[first].result.failure,
                                 .outputs = {seconds, largest}});
    }
    return reduced;
  }

 private:
  /// The smallest network that meets the tolerance, with a margin, on both sets of histories.
  NetworkWriter choose_network(const HistorySets& sets, double tolerance, const Notify& notify) {
    const auto& inputs = options_.excitation.inputs;
    const auto nominal = pose_on_one_mesh(factory_, nominal_values(inputs));
    const CrossSection section(*nominal);
    const auto features = column_features(sets.training, *nominal, section.columns());
    auto aggregation = initial_aggregation(*nominal, section);
    double step_change = 2.5 * tolerance, last_error = fem::heat::infinity;
    for (const auto* rung = aggregate_counts.begin();; ++rung) {
      const int wanted = options_.aggregates.value_or(*rung);
      refine(aggregation, features, wanted);
      NetworkWriter writer(factory_, inputs, options_.excitation.survey, aggregation,
                           sets.temperatures, tolerance);
      bool met = false;
      const auto learn = [&, shapes = writer.readout()](double change) {
        auto record = read_network_record(writer.artifact);
        record.step_change = change;
        write_network_record(std::move(record), writer.artifact);
        writer.set_readout(fit_readout(writer.artifact, sets.training, shapes, tolerance));
        const double error = measure_errors(writer.artifact, sets.training).worst();
        notify(fmt::format("With {} lumps and steps of {:.2g} K, the largest error is {:.3g} K.",
                           aggregation.count, change, error));
        met = error <= 0.9 * tolerance &&
              measure_errors(writer.artifact, sets.validation).worst() <= 0.95 * tolerance;
        return error;
      };
      const bool last =
          options_.aggregates || aggregation.count < wanted || rung + 1 == aggregate_counts.end();
      double error = learn(step_change);
      // Try shorter time steps if more aggregates no longer help, or the tolerance is nearly met.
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
      if (options_.aggregates && aggregation.count != wanted)
        writer.artifact.manifest.notes.push_back(
            fmt::format("{} lumps were asked for, but the {} {}.", wanted,
                        aggregation.count < wanted ? "histories tell apart only"
                                                   : "materials and boundaries need",
                        aggregation.count));
      return writer;
    }
  }

  fem::heat::ProblemFactory factory_;
  SteppingOptions options_;
  std::string text_;  ///< The parts of the study that determine the histories.
  Place design_place_;
};

}  // namespace

std::unique_ptr<Reduction> make_stepping_reduction(const Study& study, MPI_Comm /*comm*/) {
  return std::make_unique<Stepping>(study);
}

}  // namespace fieldcast::rom
