#include "campaign/design.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "campaign/latin_hypercube.hpp"
#include "core/random.hpp"
#include "core/table.hpp"
#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::campaign {
namespace {

constexpr std::int64_t most_points = 1'000'000;

/// `levels` if it is given, else the finest even grid within `points`, else three levels.
std::vector<std::size_t> read_levels(const Section& section, std::span<const Input> inputs) {
  std::vector<std::size_t> levels(inputs.size(), 3);
  if (const auto setting = section.find("levels")) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      levels[i] = (setting->is_section() ? setting->section().at(inputs[i].name) : *setting)
                      .integer(2, most_points);
  } else if (const auto points = section.find("points")) {
    const auto axes = static_cast<double>(inputs.size());
    const auto each = static_cast<std::size_t>(
        std::pow(static_cast<double>(points->integer(1, most_points)) + 0.5, 1 / axes));
    if (each < 2)
      throw InputError(points->place(),
                       "is too few for a factorial design of {} inputs. Write at least {}, or "
                       "choose type = \"lhs\".",
                       inputs.size(), std::exp2(axes));
    levels.assign(inputs.size(), each);
  }
  return levels;
}

std::size_t grid_size(const Section& section, std::span<const std::size_t> levels) {
  double count = 1;
  for (const auto each : levels) count *= static_cast<double>(each);
  if (count > most_points)
    throw InputError(section.place(), "has {:g} points, and the limit is {}. Use fewer levels.",
                     count, most_points);
  return static_cast<std::size_t>(count);
}

std::vector<Point> read_points(const Setting& file, std::span<const Input> inputs) {
  std::vector<std::string> names;
  for (const auto& input : inputs) names.push_back(input.name);
  TableReader table(file.file(), names);
  std::vector<std::size_t> columns;
  columns.reserve(names.size());
  for (const auto& name : names) columns.push_back(table.column(name));

  std::vector<Point> points;
  while (table.next()) {
    if (points.size() == most_points)
      throw InputError(file.place(), "has more than {} rows. Split it.", most_points);
    auto& point = points.emplace_back();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double value = point.emplace_back(table.number(columns[i]));
      if (!(value >= inputs[i].low && value <= inputs[i].high))
        throw InputError(table.place(columns[i]),
                         "is '{}'. Give a number from {:g} to {:g}, or widen the input's range.",
                         table.text(columns[i]), inputs[i].low, inputs[i].high);
    }
  }
  if (points.empty()) throw InputError(file.place(), "has no rows. Add one for each point.");
  return points;
}

/// In the unit cube, with the last axis changing fastest.
std::vector<Point> grid(std::size_t count, std::span<const std::size_t> levels) {
  std::vector points(count, Point(levels.size()));
  for (std::size_t index = 0; index < count; ++index)
    for (std::size_t axis = levels.size(), rest = index; axis-- > 0; rest /= levels[axis])
      points[index][axis] =
          static_cast<double>(rest % levels[axis]) / static_cast<double>(levels[axis] - 1);
  return points;
}

std::vector<Point> sobol_rows(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
  const auto flat = sobol_points(count, dimensions, seed);
  std::vector<Point> points;
  for (const double* row = flat.data(); points.size() < count; row += dimensions)
    points.emplace_back(row, row + dimensions);
  return points;
}

}  // namespace

std::optional<Design> read_design(const Study& study) {
  const auto found = study.root.find("design");
  if (!found) return std::nullopt;
  const auto section = found->section();
  if (study.inputs.empty())
    throw InputError(section.place(), "has nothing to vary. Add [inputs.NAME] with a range.");

  Design design;
  if (const auto type = section.find("type"))
    design.type = type->choice({"lhs", "sobol", "factorial", "table"});
  if (const auto seed = section.find("seed"))
    design.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  if (design.type == "table") {
    design.table = read_points(section.at("file"), study.inputs);
    design.count = design.table.size();
  } else if (design.type == "factorial") {
    design.levels = read_levels(section, study.inputs);
    design.count = grid_size(section, design.levels);
  } else {
    const auto points = section.find("points");
    design.count = points ? points->integer(1, most_points) : 10 * study.inputs.size();
  }
  return design;
}

std::vector<Point> design_points(const Design& design, std::span<const Input> inputs) {
  if (design.type == "table") return design.table;
  auto points = design.type == "factorial" ? grid(design.count, design.levels)
                : design.type == "sobol"
                    ? sobol_rows(design.count, inputs.size(), design.seed)
                    : latin_hypercube(design.count, inputs.size(), design.seed);
  for (auto& point : points)
    for (std::size_t i = 0; i < inputs.size(); ++i) point[i] = inputs[i].at(point[i]);
  return points;
}

std::vector<Request> design_requests(const Design& design, std::span<const Input> inputs,
                                     Fidelity fidelity) {
  std::vector<Request> requests;
  for (auto& point : design_points(design, inputs)) {
    // 31 bits, which any program's generator accepts.
    const auto seed = RandomStream(design.seed, fmt::format("{:a}", fmt::join(point, " "))).bits();
    requests.push_back({.inputs = std::move(point), .fidelity = fidelity, .seed = seed >> 33});
  }
  return requests;
}

std::string design_table(std::span<const Input> inputs, std::span<const Request> requests,
                         std::span<const Output> outputs, std::span<const Result> results) {
  TableWriter table;
  table.text("point");
  for (const auto& input : inputs) table.text(input.name);
  for (const auto& output : outputs) table.text(output.name);
  if (!results.empty()) table.text("status").text("reason");
  table.end_row();

  for (std::size_t row = 0; row < requests.size(); ++row) {
    table.text(std::to_string(row + 1));
    for (const double value : requests[row].inputs) table.number(value);
    if (!results.empty()) {
      const auto& result = results[row];
      for (std::size_t i = 0; i < outputs.size(); ++i)
        table.number(result.ok() ? result.outputs[i] : NAN);
      table.text(result.ok() ? "ok" : "failed").text(result.failure);
    }
    table.end_row();
  }
  return table.take();
}

}  // namespace fieldcast::campaign
