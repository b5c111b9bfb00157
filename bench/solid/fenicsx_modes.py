"""fenicsx_modes.py NAME E NU RHO MODES FACTORISER: the peer's frequencies, as JSON.

With no modes, it only converts NAME.msh to its own format and compiles its forms.
"""

import json
import sys

import numpy as np
import ufl
from dolfinx import fem, io
from dolfinx.fem.petsc import assemble_matrix
from dolfinx.mesh import meshtags
from mpi4py import MPI
from petsc4py import PETSc
from slepc4py import SLEPc

name, factoriser = sys.argv[1], sys.argv[6]
modulus, poisson, density = map(float, sys.argv[2:5])
modes = int(sys.argv[5])

if modes == 0:
    from dolfinx.io.gmsh import read_from_msh

    data = read_from_msh(f"{name}.msh", MPI.COMM_WORLD)
    base = data.facet_tags.find(data.physical_groups["base"].tag)
    with io.XDMFFile(MPI.COMM_WORLD, f"{name}.xdmf", "w") as file:
        file.write_mesh(data.mesh)
        data.mesh.topology.create_connectivity(2, 3)
        tags = meshtags(data.mesh, 2, base, 1)
        tags.name = "base"
        file.write_meshtags(tags, data.mesh.geometry)

with io.XDMFFile(MPI.COMM_WORLD, f"{name}.xdmf", "r") as file:
    mesh = file.read_mesh()
    mesh.topology.create_connectivity(2, 3)
    base = file.read_meshtags(mesh, "base").indices

space = fem.functionspace(mesh, ("Lagrange", 2, (3,)))
u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
shear = modulus / (2 * (1 + poisson))
lame = modulus * poisson / ((1 + poisson) * (1 - 2 * poisson))
stress = 2 * shear * ufl.sym(ufl.grad(u)) + lame * ufl.div(u) * ufl.Identity(3)
# The fewest quadrature points that keep the order, and the compiler's best vector code.
stiffness_degree = 2 if mesh.topology.cell_name() == "tetrahedron" else 4
options = {"cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"]}
stiffness_form = fem.form(
    ufl.inner(stress, ufl.sym(ufl.grad(v))) * ufl.dx(degree=stiffness_degree), jit_options=options
)
mass_form = fem.form(density * ufl.inner(u, v) * ufl.dx(degree=4), jit_options=options)
if modes == 0:
    sys.exit()

clamp = [fem.dirichletbc(np.zeros(3), fem.locate_dofs_topological(space, 2, base), space)]
stiffness = assemble_matrix(stiffness_form, bcs=clamp, diag=modulus)
mass = assemble_matrix(mass_form, bcs=clamp, diag=1e-12)
for matrix in (stiffness, mass):
    matrix.assemble()
    matrix.setOption(PETSc.Mat.Option.SPD, True)
# Two thirds of the mass matrix's entries are zeros between components.
starts, columns, values = mass.getValuesCSR()
kept = values != 0
starts = np.concatenate(([0], np.cumsum(kept)))[starts].astype(starts.dtype)
mass = PETSc.Mat().createAIJ(mass.getSize(), csr=(starts, columns[kept], values[kept]))

solver = SLEPc.EPS().create(MPI.COMM_WORLD)
solver.setOperators(stiffness, mass)
solver.setProblemType(SLEPc.EPS.ProblemType.GHEP)
solver.setDimensions(modes)
solver.setTarget(0.0)
solver.setWhichEigenpairs(SLEPc.EPS.Which.TARGET_MAGNITUDE)
solver.setTolerances(1e-6)
solver.setPurify(False)
solver.getST().setType(SLEPc.ST.Type.SINVERT)
solver.getST().getKSP().setType(PETSc.KSP.Type.PREONLY)
preconditioner = solver.getST().getKSP().getPC()
preconditioner.setType(PETSc.PC.Type.CHOLESKY)
preconditioner.setFactorSolverType(factoriser)
solver.solve()
eigenvalues = sorted(solver.getEigenvalue(i).real for i in range(solver.getConverged()))
print(json.dumps([np.sqrt(value) / (2 * np.pi) for value in eigenvalues[:modes]]))
