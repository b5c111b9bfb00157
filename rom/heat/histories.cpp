#include "rom/heat/histories.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/bytes.hpp"
#include "core/files.hpp"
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

std::filesystem::path index_of(std::filesystem::path file) {
  return file.replace_extension(".json");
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
  std::vector<float> run(History::Segment& segment) {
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
    std::vector<float> frames;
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

/// Solves load segments, and writes their snapshots and index to disk.
class HistoryWriter {
 public:
  HistoryWriter(heat::ProblemFactory& factory, const std::vector<double>& inputs,
                const std::filesystem::path& file)
      : solver_(factory, inputs),
        file_(file),
        out_(file, std::ios::binary),
        range_(solver_.initial_range()),
        in_duration_(range_) {}

  /// Returns false, and adds nothing, if the solve fails or leaves a material's range.
  bool add(History::Segment segment) {
    try {
      const auto frames = solver_.run(segment);
      out_ << bytes_of(frames);
      for (const float temperature : frames) range_.extend(temperature);
      if (is_in_duration_) in_duration_ = range_;
      segments_.push_back({segment.inputs, segment.seconds, segment.outputs});
      failure_.clear();
    } catch (const WorkError& error) {
      failure_ = error.what();
    }
    return failure_.empty();
  }

  void pass_duration() { is_in_duration_ = false; }

  [[nodiscard]] std::size_t segments() const { return segments_.size(); }
  [[nodiscard]] bool runs_away() const { return range_.span() > 1.5 * in_duration_.span(); }

  void close() {
    out_.close();
    if (!out_) throw WorkError("cannot write {}. Is the disk full?", file_.string());
    write_file(index_of(file_), Json{{"nodes", solver_.mesh().node_count()},
                                     {"legs", segments_},
                                     {"temperatures", {range_.low, range_.high}},
                                     {"timely", {in_duration_.low, in_duration_.high}},
                                     {"failure", failure_}}
                                    .dump());
  }

 private:
  SegmentSolver solver_;
  std::filesystem::path file_;
  std::ofstream out_;
  heat::Range range_, in_duration_;
  bool is_in_duration_ = true;
  Json segments_ = Json::array();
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

}  // namespace

void run_random_steps(heat::ProblemFactory& factory, const Excitation& excitation,
                      const Request& point, std::size_t index, const std::filesystem::path& file) {
  auto usual = at_usual_drive(excitation, point.inputs);
  const double duration = (*factory.description.duration)(usual);
  if (index % 4 == 1) usual = point.inputs;
  RandomStream random(point.seed, "history", index);
  HistoryWriter writer(factory, point.inputs, file);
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
  writer.close();
}

void run_step_responses(heat::ProblemFactory& factory, const Excitation& excitation,
                        const Request& point, std::size_t index,
                        const std::filesystem::path& file) {
  auto inputs = index % 4 == 3 ? point.inputs
                               : approach(factory, excitation, point.inputs,
                                          excitation.survey.corner(index - index / 4));
  const double duration = (*factory.description.duration)(at_usual_drive(excitation, inputs));
  RandomStream random(point.seed, "hold", index);
  const double first =
      History::frames_per_segment * ChangeMemory::soonest * duration * (1 + random.uniform());
  HistoryWriter writer(factory, inputs, file);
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
  writer.close();
}

std::optional<History> load_history(const std::filesystem::path& file) {
  if (!exists(file) || !exists(index_of(file))) return std::nullopt;
  const auto index = Json::parse(read_file(index_of(file)), nullptr, false);
  if (!index.is_object()) return std::nullopt;
  const auto range = [&](const char* key) {
    return heat::Range{index.at(key).at(0), index.at(key).at(1)};
  };
  History history{
      file, index.at("nodes"), {}, range("temperatures"), range("timely"), index.at("failure")};
  for (const auto& segment : index.at("legs"))
    history.segments.push_back({segment.at(0), segment.at(1), segment.at(2)});
  if (file_size(file) !=
      history.segments.size() * History::frames_per_segment * history.nodes * sizeof(float))
    return std::nullopt;
  return history;
}

void History::visit(const Visitor& visitor) const {
  std::ifstream in(file, std::ios::binary);
  std::vector<float> values(nodes);
  for (const auto& segment : segments)
    for (int frame = 1; frame <= frames_per_segment; ++frame) {
      if (!in.read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float)))
        throw WorkError("cannot read {}. Remove it, and run again.", file.string());
      if (!visitor(segment, frame, values)) return;
    }
}

}  // namespace fieldcast::rom
