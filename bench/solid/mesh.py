"""mesh.py GEO MSH [Gmsh options]: a quadratic mesh, saved in binary."""

import sys

import gmsh

geometry, mesh, *options = sys.argv[1:]
gmsh.initialize(["gmsh", "-v", "2", *options])
gmsh.open(geometry)
gmsh.model.mesh.generate(3)
gmsh.model.mesh.setOrder(2)
gmsh.option.setNumber("Mesh.Binary", 1)
gmsh.write(mesh)
