// A plug-in with no mesh, whose output y = x (1 + h^2) tends to x as the cell size h shrinks. Its
// `behaviour` setting chooses a fault.

#include <cmath>
#include <fieldcast/plugin.hpp>
#include <fstream>
#include <iostream>
#include <stdexcept>

extern "C" double gain();  // From gain.c, in a library of its own.

namespace {

namespace plugin = fieldcast::plugin;

/// Its destructor would abort the worker, since MPI has stopped by then.
struct LateUserOfMpi {
  ~LateUserOfMpi() { MPI_Barrier(MPI_COMM_SELF); }
} late_user_of_mpi;

class Scripted : public plugin::Solver {
 public:
  Scripted(MPI_Comm comm, plugin::Settings& settings)
      : comm_(comm), behaviour_(settings.text("behaviour")) {
    MPI_Comm_rank(comm, &rank_);
    if (settings.has("factor")) std::ifstream(settings.file("factor")) >> factor_;
  }

  plugin::Quantities inputs() const override { return {{"x", "m"}}; }
  plugin::Quantities outputs() const override { return {{"y", "m"}}; }

  plugin::Solution solve(const plugin::Case& task, plugin::Checkpoint& /*checkpoint*/) override {
    std::cout << "@fieldcast 0 {\"results\": []}" << std::endl;
    if (behaviour_ == "has no coarser mesh" && task.mesh_level < 0) throw std::exception();
    if (behaviour_ == "throws before a barrier" && rank_ == 1) throw std::out_of_range("cell 7");
    MPI_Barrier(comm_);
    if (behaviour_ == "throws after a barrier" && rank_ == 1) throw std::out_of_range("cell 7");

    const double x = gain() * factor_ * task.inputs.at("x");
    const double h = std::ldexp(0.05, behaviour_ == "has one mesh" ? 0 : -task.mesh_level);
    plugin::Solution solution;
    solution.cell_size = h;
    if (behaviour_ != "forgets its time step") solution.time_step = 0;
    solution.outputs["y"] = x * (1 + h * h);
    if (behaviour_ == "only pretends to refine") {
      solution.outputs["y"] = x;
      solution.unknowns = 5;
    }
    if (behaviour_ == "states its error") solution.errors["y"] = 0.25;
    if (behaviour_ == "is singular") solution.outputs["y"] = x / std::sqrt(h);
    if (behaviour_ == "gives nan") solution.outputs["y"] = NAN;
    if (behaviour_ == "gives nothing") solution.outputs.clear();
    if (behaviour_ == "forgets to reduce") solution.outputs["y"] += rank_;
    if (!task.vtu_file.empty()) std::ofstream(task.vtu_file) << "level " << task.mesh_level;
    return solution;
  }

 private:
  MPI_Comm comm_;
  std::string behaviour_;
  int rank_ = 0;
  double factor_ = 1;
};

}  // namespace

FIELDCAST_PLUGIN(Scripted)
