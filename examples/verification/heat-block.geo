// A block from the origin to (a, b, c), with the surfaces "x0", "x1", "y0" and so on. Its nx by ny
// by nz cells are hexahedra, or are each cut into six tetrahedra.
DefineConstant[a = 1, b = 1, c = 1, nx = 4, ny = 4, nz = 4, hexahedra = 1, refinement = 1];

Point(1) = {0, 0, 0};
edge[] = Extrude {a, 0, 0} { Point{1}; Layers{Max(1, Round(nx * refinement))}; };
If (hexahedra)
  base[] = Extrude {0, b, 0} { Curve{edge[1]}; Layers{Max(1, Round(ny * refinement))}; Recombine; };
  made[] = Extrude {0, 0, c} { Surface{base[1]}; Layers{Max(1, Round(nz * refinement))}; Recombine; };
Else
  base[] = Extrude {0, b, 0} { Curve{edge[1]}; Layers{Max(1, Round(ny * refinement))}; };
  made[] = Extrude {0, 0, c} { Surface{base[1]}; Layers{Max(1, Round(nz * refinement))}; };
EndIf

Physical Surface("z0") = {base[1]};
Physical Surface("z1") = {made[0]};
Physical Surface("y0") = {made[2]};
Physical Surface("x1") = {made[3]};
Physical Surface("y1") = {made[4]};
Physical Surface("x0") = {made[5]};
Physical Volume("block") = {made[1]};
