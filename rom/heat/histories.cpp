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

constexpr int legs_per_history = 24;

/// Adds a distance to each inductor's travel. Descriptions share their terms, so it is replaced by
/// a copy.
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

/// The full model, taken from leg to leg.
class Journey {
 public:
  Journey(heat::ProblemFactory& bench, const std::vector<double>& inputs)
      : factory_(bench),
        first_(bench.pose(inputs, bench.geometry.at(inputs))),
        description_(bench.description),
        outputs_(bench.monitors.size()) {
    description_.frames = History::frames_per_leg;
    description_.keep_frames = true;
    move_bars(description_, [&](const auto& inductor) { return inductor.travel(inputs); });
  }

  /// Returns the frames, one after another. A leg that fails throws, and changes nothing.
  std::vector<float> run(History::Leg& leg) {
    auto description = description_;
    description.duration = Expression(leg.seconds);
    move_bars(description, [&](const auto& inductor) { return -inductor.travel(leg.inputs); });
    // A study's own tolerance may be near the reduced model's. The default is far within it.
    const int level =
        description.time_tolerance || !description.terms_of<heat::Inductor>().empty() ? 1 : -1;
    auto result =
        heat::Simulation(
            std::make_unique<heat::Problem>(description, leg.inputs, first_->body, first_->curves),
            factory_.monitors,
            {.inputs = leg.inputs, .fidelity = {.time = level}, .keep_fields = true},
            factory_.temperature)
            .complete(temperatures_);

    temperatures_ = std::move(result.fields[1].values);
    move_bars(description_, [&](const heat::Inductor& inductor) {
      return inductor.travel(leg.inputs, {.t = leg.seconds}) - inductor.travel(leg.inputs);
    });
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      outputs_[i] = result.outputs[i] + (factory_.monitors[i].reads_energy() ? outputs_[i] : 0);
    leg.outputs = outputs_;

    const auto& subdomain = first_->subdomain();
    std::vector<float> frames;
    frames.reserve(result.fields[2].values.size());
    for (int frame = 0; frame < History::frames_per_leg; ++frame)
      for (int node = 0; node < subdomain.size(); ++node)
        frames.push_back(
            result.fields[2].values[subdomain.mesh_node(node) * History::frames_per_leg + frame]);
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

/// Takes a journey's legs to a file.
class Logbook {
 public:
  Logbook(heat::ProblemFactory& bench, const std::vector<double>& inputs,
          const std::filesystem::path& file)
      : journey_(bench, inputs),
        file_(file),
        out_(file, std::ios::binary),
        range_(journey_.initial_range()),
        timely_(range_) {}

  /// False, and no change, if the leg leaves the materials' range or cannot be solved.
  bool add(History::Leg leg) {
    try {
      const auto frames = journey_.run(leg);
      out_ << bytes_of(frames);
      for (const float temperature : frames) range_.extend(temperature);
      if (is_timely_) timely_ = range_;
      legs_.push_back({leg.inputs, leg.seconds, leg.outputs});
      failure_.clear();
    } catch (const WorkError& error) {
      failure_ = error.what();
    }
    return failure_.empty();
  }

  void pass_duration() { is_timely_ = false; }

  [[nodiscard]] std::size_t legs() const { return legs_.size(); }
  [[nodiscard]] bool runs_away() const { return range_.span() > 1.5 * timely_.span(); }

  void close() {
    out_.close();
    if (!out_) throw WorkError("cannot write {}. Is the disk full?", file_.string());
    write_file(index_of(file_), Json{{"nodes", journey_.mesh().node_count()},
                                     {"legs", legs_},
                                     {"temperatures", {range_.low, range_.high}},
                                     {"timely", {timely_.low, timely_.high}},
                                     {"failure", failure_}}
                                    .dump());
  }

 private:
  Journey journey_;
  std::filesystem::path file_;
  std::ofstream out_;
  heat::Range range_, timely_;
  bool is_timely_ = true;
  Json legs_ = Json::array();
  std::string failure_;
};

/// `point` with its driven inputs at their nominal values.
std::vector<double> at_usual_drive(const Driving& driving, std::vector<double> point) {
  for (const auto i : driving.driven) point[i] = driving.inputs[i].nominal;
  return point;
}

std::vector<double> part_way(const Driving& driving, std::vector<double> from,
                             const std::vector<double>& to, double share) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    from[i] = std::lerp(from[i], to[i], share);
    if (driving.inputs[i].integer) from[i] = std::round(from[i]);
  }
  return from;
}

/// As near to `wanted` as the design's constraints and its one mesh allow, on the way from `safe`.
std::vector<double> approach(const heat::ProblemFactory& bench, const Driving& driving,
                             const std::vector<double>& safe, const std::vector<double>& wanted) {
  for (const double share : {1.0, 0.9, 0.75, 0.5, 0.25}) {
    auto point = part_way(driving, safe, wanted, share);
    const auto holds = [&](const Constraint& constraint) { return constraint.holds(point.data()); };
    if (std::ranges::all_of(driving.constraints, holds) && bench.geometry.at(point).same_cells)
      return point;
  }
  return safe;
}

void run_wandering(heat::ProblemFactory& bench, const Driving& driving, const Request& point,
                   std::size_t index, const std::filesystem::path& file) {
  auto usual = at_usual_drive(driving, point.inputs);
  const double duration = (*bench.description.duration)(usual);
  if (index % 4 == 1) usual = point.inputs;
  RandomStream random(point.seed, "history", index);
  Logbook log(bench, point.inputs, file);
  // A leg that fails gives way to another.
  for (int failures = 0; log.legs() < legs_per_history && failures < 4;) {
    const double seconds = (0.2 + 1.6 * random.uniform()) * duration / legs_per_history;
    const double reach = random.uniform() < 0.25 ? 1 : 0.1;
    auto far = usual;
    // The ends of a range, such as a heater that is off, are common in use.
    for (const auto i : driving.driven)
      far[i] = driving.inputs[i].at(std::clamp(1.2 * random.uniform() - 0.1, 0.0, 1.0));
    failures = log.add({part_way(driving, usual, far, reach), seconds}) ? 0 : failures + 1;
  }
  log.close();
}

/// Adds legs that grow until they have lasted `until`. Inputs that fail at once give way to ones
/// nearer the usual. False if they fail later.
bool hold(Logbook& log, const Driving& driving, std::vector<double>& inputs, double first,
          double until) {
  for (int failures = 0; !log.add({inputs, first}); ++failures) {
    if (failures == 3) return false;
    inputs = part_way(driving, inputs, at_usual_drive(driving, inputs), 0.5);
  }
  for (double time = first; time < until;) {
    const double next = 4.5 * time < until ? 3 * time : until;
    if (!log.add({inputs, next - time})) return false;
    time = next;
  }
  return true;
}

void run_held(heat::ProblemFactory& bench, const Driving& driving, const Request& point,
              std::size_t index, const std::filesystem::path& file) {
  auto inputs = index % 4 == 3 ? point.inputs
                               : approach(bench, driving, point.inputs,
                                          driving.survey.corner(index - index / 4));
  const double duration = (*bench.description.duration)(at_usual_drive(driving, inputs));
  RandomStream random(point.seed, "hold", index);
  const double first =
      History::frames_per_leg * ChangeMemory::soonest * duration * (1 + random.uniform());
  Logbook log(bench, inputs, file);
  bool going = hold(log, driving, inputs, first, duration);
  log.pass_duration();
  // A body that never settles would only stretch the model's tables.
  for (int more = 0; going && index % 2 == 1 && more < 2 && !log.runs_away(); ++more)
    going = log.add({inputs, (1 + more) * duration});

  auto other = inputs;
  const auto corner = driving.survey.corner(64 + random.below(64));
  for (const auto i : driving.driven) other[i] = corner[i];
  other = approach(bench, driving, inputs, other);
  hold(log, driving, other, first, duration / 5);
  log.close();
}

}  // namespace

void run_history(heat::ProblemFactory& bench, const Driving& driving, History::Kind kind,
                 const Request& point, std::size_t index, const std::filesystem::path& file) {
  (kind == History::Kind::held ? run_held : run_wandering)(bench, driving, point, index, file);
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
  for (const auto& leg : index.at("legs"))
    history.legs.push_back({leg.at(0), leg.at(1), leg.at(2)});
  if (file_size(file) !=
      history.legs.size() * History::frames_per_leg * history.nodes * sizeof(float))
    return std::nullopt;
  return history;
}

void History::visit(const Visitor& visitor) const {
  std::ifstream in(file, std::ios::binary);
  std::vector<float> values(nodes);
  for (const auto& leg : legs)
    for (int frame = 1; frame <= frames_per_leg; ++frame) {
      if (!in.read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(float)))
        throw WorkError("cannot read {}. Remove it, and run again.", file.string());
      if (!visitor(leg, frame, values)) return;
    }
}

}  // namespace fieldcast::rom
