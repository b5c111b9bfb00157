// Times the explicit heat kernel against the memory bandwidth that one core reaches, and design
// points that advance together against the same points one by one.
//
//   bench_heat stage STUDY [MESH_LEVEL]     bench_heat points STUDY [MESH_LEVEL]

#include <fmt/format.h>
#include <mpi.h>

#include "core/random.hpp"
#include "core/stopwatch.hpp"
#include "fem/heat/explicit.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/models.hpp"
#include "fem/session.hpp"

namespace {

using namespace fieldcast;

double best_seconds(const std::function<void()>& work) {
  double best = fem::heat::infinity;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const Stopwatch stopwatch;
    work();
    best = std::min(best, stopwatch.seconds());
  }
  return best;
}

/// STREAM's triad over arrays of this many bytes in all, counting each value read or written once.
double triad_bytes_per_second(double bytes) {
  const auto size = static_cast<Eigen::Index>(bytes / 24);
  Eigen::VectorXd a = Eigen::VectorXd::Ones(size);
  Eigen::VectorXd b = a;
  const Eigen::VectorXd c = a;
  return bytes / best_seconds([&] {
           a = b + 0.5 * c;
           a.swap(b);
         });
}

void time_stage(const Study& study, int level) {
  const fem::heat::Description description(study);
  const fem::Geometry geometry(study.root.at("model").section(), study.inputs);
  const fem::heat::MeshedBody body(description, geometry.reference(level).mesh,
                                   nominal_values(study.inputs), 20, MPI_COMM_SELF);
  auto grid = fem::heat::grid_of(body, {});
  grid.loaded.clear();
  const int points = kernels::fills_lanes_alone(grid) ? 1 : kernels::lane_count;
  kernels::Diffusion diffusion(grid, points > 1);

  // Enthalpies from all over the table, which conducts nothing, so that they stay there.
  const kernels::EnthalpyTable table;
  std::vector<std::vector<double>> arrays(5, std::vector<double>(grid.node_count));
  for (int node = 0; node < grid.node_count; ++node) arrays[0][node] = node % table.pieces;
  const auto seconds_for = [&](int stages) {
    const std::vector steps(points, kernels::Step{1,
                                                  stages,
                                                  &table,
                                                  arrays[0].data(),
                                                  arrays[1].data(),
                                                  arrays[1].data(),
                                                  {},
                                                  arrays[2].data(),
                                                  arrays[3].data(),
                                                  arrays[4].data()});
    return best_seconds([&] { diffusion.advance(steps); });
  };
  const double stage = (seconds_for(60) - seconds_for(10)) / 50;

  // A stage moves eight arrays: it reads six, and writes one more and one in place. Only points
  // that advance together need a matrix of any size.
  const double array = 8.0 * grid.node_count * points;
  const double matrix = points > 1 ? 12.0 * grid.values.size() + 24.0 * grid.node_count : 0;
  const double rate = (8 * array + matrix) / stage;
  fmt::print("{} nodes, {} at once: {:.3g} ms a stage and point, {:.1f} GB/s\n", grid.node_count,
             points, 1e3 * stage / points, rate / 1e9);
  for (const double bytes : {7 * array + matrix, 1.2e9}) {
    const double triad = triad_bytes_per_second(bytes);
    fmt::print("triad over {:.0f} MB: {:.1f} GB/s, of which the stage reaches {:.0f}%\n",
               bytes / 1e6, triad / 1e9, 100 * rate / triad);
  }
}

/// Eight points near the nominal one, from reading the study to the last result.
void time_points(const Study& study, int level) {
  RandomStream random(1, "points");
  std::vector<Request> requests(kernels::lane_count, {.fidelity = {.mesh = level}});
  for (auto& request : requests)
    for (const auto& input : study.inputs)
      request.inputs.push_back(std::lerp(input.nominal, input.at(random.uniform()), 0.2));
  const Stopwatch stopwatch;
  const auto model = fem::make_heat_model(study, MPI_COMM_SELF);
  const double set_up = stopwatch.seconds();
  for (const auto& result : model->run(requests))
    if (!result.ok()) throw WorkError("{}", result.failure);
  const double together = stopwatch.seconds();
  fmt::print("{:.4g} s a point, in batches of {}\n", together / std::ssize(requests),
             model->batch_size());
  if (model->batch_size() == 1) return;
  for (const auto& request : requests) static_cast<void>(model->solve(request));
  fmt::print("{:.4g} s a point, one by one\n",
             (stopwatch.seconds() - together + set_up) / std::ssize(requests));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  MPI_Init(nullptr, nullptr);
  int status = 0;
  try {
    if (argc < 3) throw InputError({}, "usage: bench_heat stage|points STUDY [MESH_LEVEL]");
    const fem::Session session(MPI_COMM_SELF);
    (words[1] == "stage" ? time_stage : time_points)(Study(words[2]),
                                                     argc > 3 ? std::stoi(words[3]) : 0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
