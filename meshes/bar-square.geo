// A square billet along x, from x = -length to its nose at x = 0, in hexahedra that grow thinner
// towards the faces. Surfaces: "side", "nose" and "tail".
DefineConstant[
  width = 0.09,
  length = 1,
  across = 24,     // Cells across the billet.
  layers = 16,     // Cells along it.
  grading = 8,     // The middle cell of the width over the outermost.
  refinement = 1
];

Point(1) = {-length, -width / 2, -width / 2};
Point(2) = {-length, width / 2, -width / 2};
Point(3) = {-length, width / 2, width / 2};
Point(4) = {-length, -width / 2, width / 2};
For i In {1 : 4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1 : 4};
Plane Surface(1) = {1};
// Even counts put nodes on the axis and at mid-length.
Transfinite Curve{1 : 4} = 2 * Max(1, Round(across * refinement / 2)) + 1 Using Bump 1 / grading;
Transfinite Surface{1};
Recombine Surface{1};

made[] = Extrude {length, 0, 0} {
  Surface{1}; Layers{2 * Max(1, Round(layers * refinement / 2))}; Recombine;
};
Physical Surface("tail") = {1};
Physical Surface("nose") = {made[0]};
Physical Surface("side") = {made[{2 : 5}]};
Physical Volume("bar") = {made[1]};
