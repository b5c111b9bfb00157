// A round bar along x, from x = -length to its nose at x = 0, in hexahedra that grow thinner
// towards the surface. Surfaces: "side", "nose" and "tail".
DefineConstant[
  diameter = 0.1,
  length = 1,
  around = 32,     // Cells around the bar.
  radial = 12,     // Cells from the square core to the surface.
  layers = 16,     // Cells along the bar.
  grading = 5,     // The innermost of the radial cells over the outermost.
  faceted = 1,     // For order = 1: widen the polygon to the circle's area. Set 0 for order = 2.
  refinement = 1
];

// Even counts put nodes on the axis and at mid-length.
quarter = 2 * Max(1, Round(around * refinement / 8));
rings = Max(2, Round(radial * refinement));
facet = Pi / 2 / quarter;
radius = diameter / 2 * (faceted ? Sqrt(facet / Sin(facet)) : 1);

// Turned by half a facet, the polygon lies just inside the circle on the y and z axes, so that a
// point of the true surface there reads the mesh's surface.
Point(1) = {-length, 0, 0};
For i In {0 : 3}
  angle = Pi / 4 + i * Pi / 2 + (faceted ? facet / 2 : 0);
  Point(10 + i) = {-length, 0.42 * radius * Cos(angle), 0.42 * radius * Sin(angle)};
  Point(20 + i) = {-length, radius * Cos(angle), radius * Sin(angle)};
EndFor
For i In {0 : 3}
  Line(10 + i) = {10 + i, 10 + (i + 1) % 4};
  Circle(20 + i) = {20 + i, 1, 20 + (i + 1) % 4};
  Line(30 + i) = {20 + i, 10 + i};
EndFor
For i In {0 : 3}
  Curve Loop(1 + i) = {20 + i, 30 + (i + 1) % 4, -(10 + i), -(30 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor
Curve Loop(5) = {10 : 13};
Plane Surface(5) = {5};
Transfinite Curve{10 : 13, 20 : 23} = quarter + 1;
Transfinite Curve{30 : 33} = rings + 1 Using Progression grading^(1 / rings);
Transfinite Surface{1 : 5};
Recombine Surface{1 : 5};

made[] = Extrude {length, 0, 0} {
  Surface{1 : 5}; Layers{2 * Max(1, Round(layers * refinement / 2))}; Recombine;
};
Physical Surface("tail") = {1 : 5};
Physical Surface("nose") = {made[{0 : 24 : 6}]};
Physical Surface("side") = {made[{2 : 20 : 6}]};
Physical Volume("bar") = Volume{:};
