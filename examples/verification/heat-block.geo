// A block from the origin to (a, b, c), with the surfaces "x0", "x1", "y0" and so on. It is nx by ny
// by nz boxes, whose corners are nodes at every refinement. Each box is cut into `divisions` cubed
// hexahedra, or those into six tetrahedra each.
DefineConstant[a = 1, b = 1, c = 1, nx = 2, ny = 2, nz = 2, divisions = 2];
DefineConstant[hexahedra = 1, refinement = 1];
n = Max(1, Round(divisions * refinement));

Point(1) = {0, 0, 0};
edge[] = Extrude {a, 0, 0} { Point{1}; Layers{n * nx}; };
If (hexahedra)
  base[] = Extrude {0, b, 0} { Curve{edge[1]}; Layers{n * ny}; Recombine; };
  made[] = Extrude {0, 0, c} { Surface{base[1]}; Layers{n * nz}; Recombine; };
Else
  base[] = Extrude {0, b, 0} { Curve{edge[1]}; Layers{n * ny}; };
  made[] = Extrude {0, 0, c} { Surface{base[1]}; Layers{n * nz}; };
EndIf

Physical Surface("z0") = {base[1]};
Physical Surface("z1") = {made[0]};
Physical Surface("y0") = {made[2]};
Physical Surface("x1") = {made[3]};
Physical Surface("y1") = {made[4]};
Physical Surface("x0") = {made[5]};
Physical Volume("block") = {made[1]};
