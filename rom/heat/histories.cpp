#include "rom/heat/histories.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/bytes.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "fem/heat/run.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::rom {
namespace {

namespace heat = fem::heat;

constexpr int legs_per_history = 24;

std::filesystem::path index_of(std::filesystem::path file) {
  return file.replace_extension(".json");
}

/// The full model, taken from leg to leg.
class Journey {
 public:
  Journey(heat::Workbench& bench, const std::vector<double>& inputs)
      : bench_(bench),
        first_(bench.pose(inputs, bench.geometry.at(inputs))),
        description_(bench.description),
        outputs_(bench.gauges.size()) {
    description_.frames = History::frames_per_leg;
    description_.keep_frames = true;
    for (auto& inductor : description_.inductors) inductor.travelled = inductor.travel(inputs);
  }

  /// Returns the frames, one after another. A leg that fails throws, and changes nothing.
  std::vector<float> run(History::Leg& leg) {
    auto description = description_;
    description.duration = Expression(leg.seconds);
    for (auto& inductor : description.inductors) inductor.travelled -= inductor.travel(leg.inputs);
    // A study's own tolerance may be near the reduced model's. The default is far within it.
    const int level = description.time_tolerance || !description.inductors.empty() ? 1 : -1;
    auto result =
        heat::Run(
            std::make_unique<heat::Problem>(description, leg.inputs, first_->body, first_->matter),
            bench_.gauges, {.inputs = leg.inputs, .fidelity = {.time = level}, .keep_fields = true},
            bench_.temperature)
            .complete(temperatures_);

    temperatures_ = std::move(result.fields[1].values);
    for (auto& inductor : description_.inductors)
      inductor.travelled +=
          inductor.travel(leg.inputs, {.t = leg.seconds}) - inductor.travel(leg.inputs);
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      outputs_[i] = result.outputs[i] + (bench_.gauges[i].output.unit == "J" ? outputs_[i] : 0);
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
  heat::Workbench& bench_;
  std::unique_ptr<heat::Problem> first_;
  heat::Description description_;
  std::vector<double> temperatures_;
  std::vector<double> outputs_;
};

}  // namespace

void run_history(heat::Workbench& bench, const Driving& driving, const Request& point,
                 std::size_t index, const std::filesystem::path& file) {
  auto usual = point.inputs;
  for (const auto i : driving.driven) usual[i] = driving.inputs[i].nominal;
  const double duration = (*bench.description.duration)(usual);
  if (index % 4 == 1) usual = point.inputs;
  RandomStream random(point.seed, "history", index);
  const auto draw = [&] {
    History::Leg leg{usual, (0.2 + 1.6 * random.uniform()) * duration / legs_per_history};
    const double reach = random.uniform() < 0.25 ? 1 : 0.1;
    for (const auto i : driving.driven) {
      const auto& input = driving.inputs[i];
      // The ends of a range, such as a heater that is off, are common in use.
      const double far = input.at(std::clamp(1.2 * random.uniform() - 0.1, 0.0, 1.0));
      leg.inputs[i] = std::lerp(usual[i], far, reach);
      if (input.integer) leg.inputs[i] = std::round(leg.inputs[i]);
    }
    return leg;
  };

  Journey journey(bench, point.inputs);
  std::ofstream out(file, std::ios::binary);
  auto range = journey.initial_range();
  auto legs = Json::array();
  std::string failure;
  // A leg that leaves the materials' range gives way to another.
  for (int failures = 0; legs.size() < legs_per_history && failures < 4;) {
    auto leg = draw();
    try {
      const auto frames = journey.run(leg);
      out << bytes_of(frames);
      for (const float temperature : frames) range.extend(temperature);
      legs.push_back({leg.inputs, leg.seconds, leg.outputs});
      failure.clear();
      failures = 0;
    } catch (const WorkError& error) {
      failure = error.what();
      ++failures;
    }
  }
  out.close();
  if (!out) throw WorkError("cannot write {}. Is the disk full?", file.string());
  write_file(index_of(file), Json{{"nodes", journey.mesh().node_count()},
                                  {"legs", legs},
                                  {"temperatures", {range.low, range.high}},
                                  {"failure", failure}}
                                 .dump());
}

std::optional<History> load_history(const std::filesystem::path& file) {
  if (!exists(file) || !exists(index_of(file))) return std::nullopt;
  const auto index = Json::parse(read_file(index_of(file)), nullptr, false);
  if (!index.is_object()) return std::nullopt;
  const auto& range = index.at("temperatures");
  History history{file, index.at("nodes"), {}, {range.at(0), range.at(1)}, index.at("failure")};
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
