#include "rom/heat/histories.hpp"

#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "fem/heat/induction.hpp"
#include "fem/heat/simulation.hpp"
#include "fem/mesh/cell_values.hpp"
#include "runtime/heat/network_spread.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

constexpr int segments_per_history = 24;

/// Adds a distance to each inductor's travel, in a copy, since descriptions share their terms.
void move_bars(heat::Description& description,
               const std::function<double(const heat::Inductor&)>& distance) {
  for (auto& term : description.terms)
    if (const auto* inductor = dynamic_cast<const heat::Inductor*>(term.get())) {
      auto moved = std::make_shared<heat::Inductor>(*inductor);
      moved->travelled += distance(*inductor);
      term = std::move(moved);
    }
}

/// Integrates the full model through one load segment after another.
class SegmentSolver {
 public:
  SegmentSolver(heat::ProblemFactory& factory, const std::vector<double>& inputs)
      : factory_(factory),
        first_(factory.pose(inputs, factory.geometry.at(inputs))),
        description_(factory.description),
        outputs_(factory.monitors.size()) {
    description_.frames = History::frames_per_segment;
    description_.keep_frames = true;
    move_bars(description_, [&](const auto& inductor) { return inductor.travel(inputs); });
  }

  /// Returns the concatenated snapshots. If the segment fails, it throws and keeps the old state.
  std::vector<double> run(History::Segment& segment) {
    auto description = description_;
    description.duration = Expression(segment.seconds);
    move_bars(description, [&](const auto& inductor) { return -inductor.travel(segment.inputs); });
    // Refine in time where the full model's error could approach the reduced model's tolerance.
    const int level =
        description.time_tolerance || !description.terms_of<heat::Inductor>().empty() ? 1 : -1;
    auto result = heat::Simulation(
                      std::make_unique<heat::Problem>(description, segment.inputs, first_->body,
                                                      first_->curves),
                      factory_.monitors,
                      {.inputs = segment.inputs, .fidelity = {.time = level}, .keep_fields = true},
                      factory_.temperature)
                      .complete(temperatures_);

    temperatures_ = std::move(result.fields[1].values);
    move_bars(description_, [&](const heat::Inductor& inductor) {
      return inductor.travel(segment.inputs, {.t = segment.seconds}) -
             inductor.travel(segment.inputs);
    });
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      outputs_[i] = result.outputs[i] + (factory_.monitors[i].reads_energy() ? outputs_[i] : 0);
    segment.outputs = outputs_;

    const auto& subdomain = first_->subdomain();
    std::vector<double> frames;
    frames.reserve(result.fields[2].values.size());
    for (int frame = 0; frame < History::frames_per_segment; ++frame)
      for (int node = 0; node < subdomain.size(); ++node)
        frames.push_back(
            result.fields[2]
                .values[subdomain.mesh_node(node) * History::frames_per_segment + frame]);
    return frames;
  }

  [[nodiscard]] heat::Range initial_range() const {
    heat::Range range;
    for (const auto& point : first_->body->mesh->points)
      range.extend((*description_.initial_temperature)(first_->inputs, fem::locals_at(point)));
    return range;
  }
  [[nodiscard]] const fem::Mesh& mesh() const { return *first_->body->mesh; }

 private:
  heat::ProblemFactory& factory_;
  std::unique_ptr<heat::Problem> first_;
  heat::Description description_;
  std::vector<double> temperatures_;
  std::vector<double> outputs_;
};

/// Solves load segments, and collects them in a Result with one field for each.
class HistoryWriter {
 public:
  HistoryWriter(heat::ProblemFactory& factory, const std::vector<double>& inputs)
      : solver_(factory, inputs), range_(solver_.initial_range()), in_duration_(range_) {}

  /// Returns false, and adds nothing, if the solve fails or leaves a material's range.
  bool add(History::Segment segment) {
    try {
      auto frames = solver_.run(segment);
      for (const double temperature : frames) range_.extend(temperature);
      if (is_in_duration_) in_duration_ = range_;
      result_.lists[fmt::format("inputs {}", segments())] = segment.inputs;
      result_.lists[fmt::format("outputs {}", segments())] = segment.outputs;
      result_.lists["seconds"].push_back(segment.seconds);
      result_.fields.push_back({"temperature_frames", 1, std::move(frames)});
      failure_.clear();
    } catch (const WorkError& error) {
      failure_ = error.what();
    }
    return failure_.empty();
  }

  void pass_duration() { is_in_duration_ = false; }

  [[nodiscard]] std::size_t segments() const { return result_.fields.size(); }
  [[nodiscard]] bool runs_away() const { return range_.span() > 1.5 * in_duration_.span(); }

  /// Throws WorkError if no segment could be solved.
  [[nodiscard]] Result finish() {
    if (segments() == 0) throw WorkError("{}", failure_);
    result_.unknowns = solver_.mesh().node_count();
    result_.lists["temperatures"] = {range_.low, range_.high};
    result_.lists["in_duration"] = {in_duration_.low, in_duration_.high};
    return std::move(result_);
  }

 private:
  SegmentSolver solver_;
  heat::Range range_, in_duration_;
  bool is_in_duration_ = true;
  Result result_;
  std::string failure_;
};

/// `point` with its driven inputs at their nominal values.
std::vector<double> at_usual_drive(const Excitation& excitation, std::vector<double> point) {
  for (const auto i : excitation.driven) point[i] = excitation.inputs[i].nominal;
  return point;
}

std::vector<double> part_way(const Excitation& excitation, std::vector<double> from,
                             const std::vector<double>& to, double share) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    from[i] = std::lerp(from[i], to[i], share);
    if (excitation.inputs[i].integer) from[i] = std::round(from[i]);
  }
  return from;
}

/// The point nearest to `wanted`, on the line from `safe`, that meets the design's constraints and
/// needs no remeshing.
std::vector<double> approach(const heat::ProblemFactory& factory, const Excitation& excitation,
                             const std::vector<double>& safe, const std::vector<double>& wanted) {
  for (const double share : {1.0, 0.9, 0.75, 0.5, 0.25}) {
    auto point = part_way(excitation, safe, wanted, share);
    const auto holds = [&](const Constraint& constraint) { return constraint.holds(point.data()); };
    if (std::ranges::all_of(excitation.constraints, holds) && factory.geometry.at(point).same_cells)
      return point;
  }
  return safe;
}

/// Holds the inputs through growing segments up to the time `until`. If the first segment fails,
/// the inputs are moved towards nominal. Returns false if it gives up.
bool hold(HistoryWriter& writer, const Excitation& excitation, std::vector<double>& inputs,
          double first, double until) {
  for (int failures = 0; !writer.add({inputs, first}); ++failures) {
    if (failures == 3) return false;
    inputs = part_way(excitation, inputs, at_usual_drive(excitation, inputs), 0.5);
  }
  for (double time = first; time < until;) {
    const double next = 4.5 * time < until ? 3 * time : until;
    if (!writer.add({inputs, next - time})) return false;
    time = next;
  }
  return true;
}

/// A history of random steps for the design point of that `index`. Most segments stay near the
/// nominal inputs (in every fourth history, near the design point); the rest go anywhere.
Result run_random_steps(heat::ProblemFactory& factory, const Excitation& excitation,
                        const Request& point, std::size_t index) {
  auto usual = at_usual_drive(excitation, point.inputs);
  const double duration = (*factory.description.duration)(usual);
  if (index % 4 == 1) usual = point.inputs;
  RandomStream random(point.seed, "history", index);
  HistoryWriter writer(factory, point.inputs);
  // A segment that fails is replaced by another random one.
  for (int failures = 0; writer.segments() < segments_per_history && failures < 4;) {
    const double seconds = (0.2 + 1.6 * random.uniform()) * duration / segments_per_history;
    const double reach = random.uniform() < 0.25 ? 1 : 0.1;
    auto far = usual;
    // The ends of a range, such as a heater that is off, are common in use.
    for (const auto i : excitation.driven)
      far[i] = excitation.inputs[i].at(std::clamp(1.2 * random.uniform() - 0.1, 0.0, 1.0));
    failures = writer.add({part_way(excitation, usual, far, reach), seconds}) ? 0 : failures + 1;
  }
  return writer.finish();
}

/// Two step responses, mostly to corners of the ranges or peaks of formulas. The inputs are held
/// through segments that grow geometrically.
Result run_step_responses(heat::ProblemFactory& factory, const Excitation& excitation,
                          const Request& point, std::size_t index) {
  auto inputs = index % 4 == 3 ? point.inputs
                               : approach(factory, excitation, point.inputs,
                                          excitation.survey.corner(index - index / 4));
  const double duration = (*factory.description.duration)(at_usual_drive(excitation, inputs));
  RandomStream random(point.seed, "hold", index);
  const double first =
      History::frames_per_segment * ChangeMemory::soonest * duration * (1 + random.uniform());
  HistoryWriter writer(factory, inputs);
  bool going = hold(writer, excitation, inputs, first, duration);
  writer.pass_duration();
  // Stop if there is no steady state, as a wider temperature range coarsens the model's tables.
  for (int more = 0; going && index % 2 == 1 && more < 2 && !writer.runs_away(); ++more)
    going = writer.add({inputs, (1 + more) * duration});

  auto other = inputs;
  const auto corner = excitation.survey.corner(64 + random.below(64));
  for (const auto i : excitation.driven) other[i] = corner[i];
  other = approach(factory, excitation, inputs, other);
  hold(writer, excitation, other, first, duration / 5);
  return writer.finish();
}

class HistoryModel final : public Model {
 public:
  HistoryModel(heat::ProblemFactory& factory, const Excitation& excitation, Json provenance)
      : factory_(factory), excitation_(excitation), provenance_(std::move(provenance)) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return {}; }
  [[nodiscard]] Json provenance() const override { return provenance_; }
  [[nodiscard]] Result solve(const Request& request) override {
    auto point = request;
    const auto number = static_cast<std::size_t>(point.inputs.back());
    point.inputs.pop_back();
    const auto run = number % histories_per_point == 0 ? run_random_steps : run_step_responses;
    return run(factory_, excitation_, point, number / histories_per_point);
  }

 private:
  heat::ProblemFactory& factory_;
  const Excitation& excitation_;
  Json provenance_;
};

}  // namespace

std::vector<Request> history_requests(std::span<const Request> design) {
  std::vector<Request> requests(histories_per_point * design.size());
  for (std::size_t number = 0; number < requests.size(); ++number) {
    auto& request = requests[number] = design[number / histories_per_point];
    request.inputs.push_back(static_cast<double>(number));
    request.keep_fields = true;
  }
  return requests;
}

std::unique_ptr<Model> make_history_model(heat::ProblemFactory& factory,
                                          const Excitation& excitation, Json provenance) {
  return std::make_unique<HistoryModel>(factory, excitation, std::move(provenance));
}

History::History(const TrainingRun& run) : source(&run), nodes(run.result.unknowns) {
  if (!run.result.ok()) return;
  const auto& lists = run.result.lists;
  temperatures = {lists.at("temperatures").at(0), lists.at("temperatures").at(1)};
  in_duration = {lists.at("in_duration").at(0), lists.at("in_duration").at(1)};
  segments.resize(lists.at("seconds").size());
  for (std::size_t i = 0; i < segments.size(); ++i)
    segments[i] = {lists.at(fmt::format("inputs {}", i)), lists.at("seconds")[i],
                   lists.at(fmt::format("outputs {}", i))};
}

void History::visit(const Visitor& visitor) const {
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const auto values = source->values(i);
    const std::vector<float> frames(values.begin(), values.end());
    for (int frame = 0; frame < frames_per_segment; ++frame)
      if (!visitor(segments[i], frame + 1, std::span(frames).subspan(frame * nodes, nodes))) return;
  }
}

}  // namespace fieldcast::rom
