// A fieldcast plug-in: a concentration u diffuses and decays in the unit square.
//
//   du/dt = D laplace(u) - k u,   u = 0 on the boundary,   u = sin(pi x) sin(pi y) at t = 0
//
// The exact peak is exp(-(2 pi^2 D + k) t), and the exact mean is 4 / pi^2 of that. The solver uses
// bilinear elements and the Crank-Nicolson method, on a distributed mesh with PETSc's matrices.

#include <deal.II/base/function.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/petsc_precondition.h>
#include <deal.II/lac/petsc_sparse_matrix.h>
#include <deal.II/lac/petsc_vector.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparsity_tools.h>
#include <deal.II/numerics/vector_tools_interpolate.h>

#include <cmath>
#include <fieldcast/plugin.hpp>
#include <stdexcept>

namespace {

using namespace dealii;
namespace plugin = fieldcast::plugin;
using PetscVector = PETScWrappers::MPI::Vector;

/// One time step is: implicit_part * new u = explicit_part * old u.
struct System {
  PETScWrappers::MPI::SparseMatrix implicit_part, explicit_part;
  PetscVector areas;  ///< The integral of each shape function.
};

class Diffusion : public plugin::Solver {
 public:
  Diffusion(MPI_Comm comm, plugin::Settings& settings)
      : comm_(comm),
        duration_(settings.number("duration")),
        refinements_(settings.integer("refinements", 1, 12)),
        steps_(settings.integer("steps", 1, 1'000'000)) {
    if (duration_ <= 0) throw std::invalid_argument("the duration must be above zero.");
  }

  plugin::Quantities inputs() const override {
    return {{"diffusivity", "m2/s"}, {"decay_rate", "1/s"}};
  }
  plugin::Quantities outputs() const override { return {{"mean", "mol/m3"}, {"peak", "mol/m3"}}; }

  plugin::Solution solve(const plugin::Case& task, plugin::Checkpoint& checkpoint) override {
    const int refinements = refinements_ + task.mesh_level;
    const auto steps = static_cast<long>(std::ldexp(steps_, task.time_level));
    if (refinements < 1 || steps < 1) throw std::invalid_argument("no level is that coarse.");
    const double time_step = duration_ / steps;

    parallel::distributed::Triangulation<2> mesh(comm_);
    GridGenerator::hyper_cube(mesh);
    mesh.refine_global(refinements);
    DoFHandler<2> dofs(mesh);
    dofs.distribute_dofs(element_);
    System system;
    assemble(dofs, task.inputs.at("diffusivity"), task.inputs.at("decay_rate"), time_step, system);

    std::vector<types::global_dof_index> owned;
    for (const auto index : dofs.locally_owned_dofs()) owned.push_back(index);
    PetscVector u(dofs.locally_owned_dofs(), comm_), load(u);
    long step = 0;
    if (const auto& saved = checkpoint.saved()) {
      step = std::lround(saved->time / time_step);
      u.set(owned, saved->values);
      u.compress(VectorOperation::insert);
    } else {
      const ScalarFunctionFromFunctionObject<2> initial([](const Point<2>& p) {
        return std::sin(numbers::PI * p[0]) * std::sin(numbers::PI * p[1]);
      });
      VectorTools::interpolate(dofs, initial, u);
    }

    const PETScWrappers::PreconditionJacobi jacobi(system.implicit_part);
    while (step < steps) {
      system.explicit_part.vmult(load, u);
      SolverControl control(10'000, 1e-12 * load.l2_norm());
      SolverCG<PetscVector>(control).solve(system.implicit_part, u, load, jacobi);
      ++step;
      if (checkpoint.due()) {
        plugin::SavedState state{step * time_step, std::vector<double>(owned.size())};
        u.extract_subvector_to(owned, state.values);
        checkpoint.save(state);
      }
    }

    // No errors are stated here, so fieldcast estimates them from other levels.
    plugin::Solution solution;
    solution.outputs = {{"mean", system.areas * u}, {"peak", u.linfty_norm()}};
    solution.unknowns = dofs.n_dofs();
    solution.cell_size = std::ldexp(1.0, -refinements);
    solution.time_step = time_step;
    return solution;
  }

 private:
  void assemble(const DoFHandler<2>& dofs, double diffusivity, double decay_rate, double time_step,
                System& system) const {
    const IndexSet& owned = dofs.locally_owned_dofs();
    const IndexSet relevant = DoFTools::extract_locally_relevant_dofs(dofs);
    AffineConstraints<double> constraints(relevant);
    DoFTools::make_zero_boundary_constraints(dofs, constraints);
    constraints.close();
    DynamicSparsityPattern pattern(relevant);
    DoFTools::make_sparsity_pattern(dofs, pattern, constraints, false);
    SparsityTools::distribute_sparsity_pattern(pattern, owned, comm_, relevant);
    system.implicit_part.reinit(owned, owned, pattern, comm_);
    system.explicit_part.reinit(owned, owned, pattern, comm_);
    system.areas.reinit(owned, comm_);

    FEValues<2> fe(element_, QGauss<2>(2), update_values | update_gradients | update_JxW_values);
    const unsigned n = element_.n_dofs_per_cell();
    std::vector<types::global_dof_index> indices(n);
    for (const auto& cell : dofs.active_cell_iterators()) {
      if (!cell->is_locally_owned()) continue;
      fe.reinit(cell);
      FullMatrix<double> implicit_part(n, n), explicit_part(n, n);
      Vector<double> areas(n);
      for (const unsigned q : fe.quadrature_point_indices()) {
        for (const unsigned i : fe.dof_indices()) {
          for (const unsigned j : fe.dof_indices()) {
            const double mass = fe.shape_value(i, q) * fe.shape_value(j, q);
            const double loss =
                diffusivity * fe.shape_grad(i, q) * fe.shape_grad(j, q) + decay_rate * mass;
            implicit_part(i, j) += (mass + time_step / 2 * loss) * fe.JxW(q);
            explicit_part(i, j) += (mass - time_step / 2 * loss) * fe.JxW(q);
          }
          areas(i) += fe.shape_value(i, q) * fe.JxW(q);
        }
      }
      cell->get_dof_indices(indices);
      constraints.distribute_local_to_global(implicit_part, indices, system.implicit_part);
      constraints.distribute_local_to_global(explicit_part, indices, system.explicit_part);
      constraints.distribute_local_to_global(areas, indices, system.areas);
    }
    system.implicit_part.compress(VectorOperation::add);
    system.explicit_part.compress(VectorOperation::add);
    system.areas.compress(VectorOperation::add);
  }

  MPI_Comm comm_;
  double duration_;
  int refinements_;
  int steps_;
  FE_Q<2> element_{1};
};

}  // namespace

FIELDCAST_PLUGIN(Diffusion)
