// A block from the origin to (length, width, thickness), in hexahedra.
// Surfaces: "x_faces" and "y_faces", each a pair. Curves: "bottom_edges".
DefineConstant[length = 10, width = 10, thickness = 1, refinement = 1];

Point(1) = {0, 0, 0};
edge[] = Extrude {length, 0, 0} { Point{1}; Layers{Round(8 * refinement)}; };
face[] = Extrude {0, width, 0} { Curve{edge[1]}; Layers{Round(8 * refinement)}; Recombine; };
body[] = Extrude {0, 0, thickness} { Surface{face[1]}; Layers{Max(1, Round(1.4 * refinement))}; Recombine; };

Physical Volume("plate") = body[1];
Physical Surface("y_faces") = {body[2], body[4]};
Physical Surface("x_faces") = {body[3], body[5]};
Physical Curve("bottom_edges") = Abs(Boundary{ Surface{face[1]}; });
