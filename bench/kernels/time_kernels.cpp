// Cools the lowest mode of an insulated cube with the heat kernels, compares it with the exact
// decay on that grid, and times the steps. Its argument is the count of nodes along an edge.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>

#include "fem/kernels/diffusion.hpp"

namespace {

using namespace fieldcast::kernels;

/// Unit cells, joined to their six neighbours. One face may carry a load.
struct Cube {
  explicit Cube(int edge) : volumes(static_cast<std::size_t>(edge) * edge * edge, 1) {
    for (int node = 0; node < std::ssize(volumes); ++node) {
      double diagonal = 0;
      for (const int stride : {1, edge, edge * edge})
        for (const int way : {-1, 1})
          if (const int next = node / stride % edge + way; next >= 0 && next < edge) {
            add(node + way * stride, -1);
            ++diagonal;
          }
      add(node, diagonal);
      starts.push_back(static_cast<int>(columns.size()));
      loaded.push_back(node < edge * edge);
      mode.push_back(std::cos(std::numbers::pi * (node % edge + 0.5) / edge));
    }
  }
  void add(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }

  std::vector<double> volumes, values, mode;
  std::vector<int> starts{0}, columns;
  std::vector<bool> loaded;
};

/// False if the answer is wrong.
bool time_steps(int edge, int points) {
  constexpr int count = 20;
  const Cube cube(edge);
  const int nodes = static_cast<int>(cube.volumes.size());
  EnthalpyTable table{.low = -2, .step = 4.0 / EnthalpyTable::pieces};
  for (int i = 0; i <= EnthalpyTable::pieces; ++i)
    table.potential[i] = table.temperature[i] = table.low + i * table.step;
  const double decay = 2 - 2 * std::cos(std::numbers::pi / edge);
  const double length = std::min(8.0, 0.01 / decay);

  struct Point {
    std::vector<double> enthalpy, next, temperature, defect;
    double other_defects = 0;
  };
  const std::vector<double> zeros(nodes);
  std::vector<Point> all(points, {cube.mode, zeros, zeros, zeros});
  Diffusion diffusion(
      {nodes, cube.volumes, cube.starts, cube.columns, cube.values, {}, {}, cube.loaded},
      points > 1);
  const int stages = stages_for(12 * length);
  std::vector<Step> steps(points);
  auto begun = std::chrono::steady_clock::now();
  for (int step = 0; step <= count; ++step) {
    for (int i = 0; i < points; ++i)
      steps[i] = {.length = length,
                  .stages = stages,
                  .table = &table,
                  .enthalpy = all[i].enthalpy.data(),
                  .first_load = zeros.data(),
                  .last_load = zeros.data(),
                  .next_enthalpy = all[i].next.data(),
                  .next_temperature = all[i].temperature.data(),
                  .defect = all[i].defect.data(),
                  .start = step == 0 ? Step::Start::given : Step::Start::last_end,
                  .wants_enthalpy = false,
                  .other_defects = &all[i].other_defects};
    diffusion.advance(steps);
    for (auto& point : all) std::swap(point.enthalpy, point.next);
    if (step == 0) begun = std::chrono::steady_clock::now();  // That one uploads everything.
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - begun;

  const double left = std::exp(-decay * length * (count + 1));
  bool is_right = true;
  for (const auto& point : all)
    for (int node = 0; node < nodes; ++node)
      is_right = is_right && std::abs(point.temperature[node] - left * cube.mode[node]) < 1e-4;
  std::printf(
      "%d nodes, %d at once: %.3g ms a step of %d stages, %.3g ns a node, point and stage; %s\n",
      nodes, points, 1e3 * taken.count() / count, stages,
      1e9 * taken.count() / count / stages / nodes / points, is_right ? "right" : "WRONG");
  return is_right;
}

}  // namespace

int main(int argc, char** argv) {
  const int edge = argc > 1 ? std::stoi(argv[1]) : 100;
  return time_steps(edge, 1) && time_steps(edge, lane_count) ? 0 : 1;
}
