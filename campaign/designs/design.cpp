#include "campaign/designs/design.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "campaign/designs/latin_hypercube.hpp"
#include "core/random.hpp"
#include "core/table.hpp"

namespace fieldcast::campaign {
namespace {

/// In the unit cube, with the last axis changing fastest.
std::vector<Point> grid(std::size_t count, std::span<const std::size_t> levels) {
  std::vector points(count, Point(levels.size()));
  for (std::size_t index = 0; index < count; ++index)
    for (std::size_t axis = levels.size(), rest = index; axis-- > 0; rest /= levels[axis])
      points[index][axis] =
          static_cast<double>(rest % levels[axis]) / static_cast<double>(levels[axis] - 1);
  return points;
}

/// Adds those of `units` that the constraints allow, and that rounding does not make twins.
void admit(const Space& space, std::span<const Point> units, std::vector<Point>& points) {
  std::set<Point> seen(points.begin(), points.end());
  for (const auto& unit : units)
    if (auto point = space.from_unit(unit); space.contains(point) && seen.insert(point).second)
      points.push_back(std::move(point));
}

/// It does not follow a larger budget, so that a campaign which is extended starts alike.
std::size_t initial_count(const Design& design, std::size_t inputs) {
  const auto budget = design.high_fidelity_count();
  if (design.initial > 0) return std::min(design.initial, budget);
  return std::min(5 * inputs + 5, std::max(budget / 2, std::min(budget, inputs + 3)));
}

}  // namespace

std::size_t Design::high_fidelity_count() const {
  return cheap ? std::llround(static_cast<double>(count) * (1 - cheap->share)) : count;
}

std::vector<Point> design_points(const Design& design, std::span<const Input> inputs) {
  if (design.type == "table") return design.table;
  if (design.is_spread())
    return extended_points(design, inputs, {},
                           design.type == "adaptive" ? initial_count(design, inputs.size())
                                                     : design.high_fidelity_count());
  std::vector<Point> points;
  admit({inputs, design.constraints}, grid(design.count, design.levels), points);
  return points;
}

std::vector<Point> extended_points(const Design& design, std::span<const Input> inputs,
                                   std::vector<Point> points, std::size_t count) {
  if (count <= points.size()) return points;
  const Space space{inputs, design.constraints};
  if (design.type == "sobol") {
    const auto more = space.sample(count - points.size(), design.seed, points);
    points.insert(points.end(), more.begin(), more.end());
    return points;
  }
  std::vector<Point> fixed;
  fixed.reserve(points.size());
  for (const auto& point : points) fixed.push_back(space.to_unit(point));
  admit(space, latin_hypercube(count - points.size(), inputs.size(), design.seed, fixed), points);
  space.fill(points, count, design.seed);
  return points;
}

std::vector<Request> point_requests(const Design& design, std::span<const Point> points,
                                    const Request& base) {
  // Seeds have 31 bits, which any program's generator accepts.
  std::vector<std::uint64_t> common(design.replications);
  RandomStream stream(design.seed, "replications");
  for (auto& seed : common) seed = stream.bits() >> 33;

  std::vector requests(points.size() * design.runs_a_point(), base);
  for (std::size_t run = 0; run < requests.size(); ++run) {
    const auto& point = requests[run].inputs = points[run / design.runs_a_point()];
    requests[run].seed =
        common.empty()
            ? RandomStream(design.seed, fmt::format("{:a}", fmt::join(point, " "))).bits() >> 33
            : common[run % common.size()];
  }
  return requests;
}

std::vector<Request> design_requests(const Design& design, std::span<const Input> inputs,
                                     Fidelity fidelity) {
  return point_requests(design, design_points(design, inputs), {.fidelity = fidelity});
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
