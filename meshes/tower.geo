// A tapered tube along z, on an optional straight pile, in hexahedra with one through the wall.
// Lengths are in metres and diameters are outer ones. The defaults are the NREL 5-MW land tower.
//
// Volumes: "pile", and the tower's thirds "lower", "middle" and "upper". Surfaces: "base", "top".
DefineConstant[
  bottom = 0, top = 87.6,
  bottom_diameter = 6, top_diameter = 3.87,
  bottom_wall = 0.0351, top_wall = 0.0247,
  pile_length = 0, pile_wall = 0.06,
  around = 16,  // Cells around the tube; a multiple of four.
  along = 24,   // Cells along the tower; a multiple of three.
  refinement = 1
];

// The rings at which the tube is divided, each with the layers of cells below it.
n = 0;
If (pile_length > 0)
  // The wall changes from the pile's to the tower's over the pile's last two wall thicknesses.
  z[] = {bottom - pile_length, bottom - 2 * pile_wall};
  diameter[] = {bottom_diameter, bottom_diameter};
  wall[] = {pile_wall, pile_wall};
  layers[] = {0, Ceil(along * refinement * pile_length / (top - bottom))};
  n = 2;
EndIf
For i In {0 : 3}
  z[n + i] = bottom + (top - bottom) * i / 3;
  diameter[n + i] = bottom_diameter + (top_diameter - bottom_diameter) * i / 3;
  wall[n + i] = bottom_wall + (top_wall - bottom_wall) * i / 3;
  layers[n + i] = i == 0 ? 1 : Max(1, Round(along * refinement / 3));
EndFor
last = n + 3;

// Entities are numbered by ring (hundreds), kind (tens) and quarter (units).
For ring In {0 : last}
  r = 100 * (ring + 1);
  Point(r) = {0, 0, z[ring]};
  For q In {0 : 3}
    For side In {1 : 2}  // Inner, then outer.
      radius = diameter[ring] / 2 - (2 - side) * wall[ring];
      Point(r + 10 * side + q) = {radius * Cos(q * Pi / 2), radius * Sin(q * Pi / 2), z[ring]};
    EndFor
    Line(r + 30 + q) = {r + 10 + q, r + 20 + q};
    Transfinite Curve{r + 30 + q} = 2;
  EndFor
  For q In {0 : 3}
    p = (q + 1) % 4;
    For side In {1 : 2}
      Circle(r + 10 * side + q) = {r + 10 * side + q, r, r + 10 * side + p};
      Transfinite Curve{r + 10 * side + q} = 1 + Max(1, Round(around * refinement / 4));
    EndFor
    Curve Loop(r + q) = {r + 30 + q, r + 20 + q, -(r + 30 + p), -(r + 10 + q)};
    Surface(r + q) = {r + q};
  EndFor

  If (ring > 0)
    b = r - 100;
    For q In {0 : 3}
      For side In {1 : 2}
        Line(r + 30 + 10 * side + q) = {b + 10 * side + q, r + 10 * side + q};
        Transfinite Curve{r + 30 + 10 * side + q} = 1 + layers[ring];
      EndFor
      Curve Loop(r + 30 + q) = {b + 30 + q, r + 50 + q, -(r + 30 + q), -(r + 40 + q)};
      Surface(r + 30 + q) = {r + 30 + q};
    EndFor
    For q In {0 : 3}
      p = (q + 1) % 4;
      For side In {1 : 2}
        s = 10 * side;
        Curve Loop(r + s + q) = {b + s + q, r + 30 + s + p, -(r + s + q), -(r + 30 + s + q)};
        Surface(r + s + q) = {r + s + q};
      EndFor
      Surface Loop(r + q) = {b + q, r + q, r + 10 + q, r + 20 + q, r + 30 + q, r + 30 + p};
      Volume(r + q) = {r + q};
    EndFor
  EndIf
EndFor
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};

r = 100 * (last + 1);
Physical Surface("base") = {100 : 103};
Physical Surface("top") = {r : r + 3};
Physical Volume("upper") = {r : r + 3};
Physical Volume("middle") = {r - 100 : r - 97};
Physical Volume("lower") = {r - 200 : r - 197};
If (pile_length > 0)
  Physical Volume("pile") = {200 : 203, 300 : 303};
EndIf
