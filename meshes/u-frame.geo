// Two plates joined by a third, as a U, in hexahedra. Lengths are in metres.
//
// The legs hang down from z = 0, at x = 0 and x = span, and the web lies between their tops.
// Volumes: "legs", "web", and "joints", the strips of the web that meet the legs.
DefineConstant[
  span = 0.12, width = 0.15, height = 0.3, thickness = 0.01,
  joint = 0.005,  // The length of a strip.
  refinement = 1
];

x[] = {0, thickness, thickness + joint, span - thickness - joint, span - thickness, span};
across[] = {1, 1, Round(4 * refinement), 1, 1};
through = Max(1, Round(refinement));

// The top row of blocks, from one leg to the other, as rectangles at y = 0.
For i In {0 : 5}
  Point(1 + i) = {x[i], 0, 0};
  Point(11 + i) = {x[i], 0, -thickness};
  Line(1 + i) = {1 + i, 11 + i};
  Transfinite Curve{1 + i} = 1 + through;
EndFor
For i In {0 : 4}
  Line(11 + i) = {1 + i, 2 + i};
  Line(21 + i) = {11 + i, 12 + i};
  Transfinite Curve{11 + i, 21 + i} = 1 + Max(through, across[i]);
  Curve Loop(1 + i) = {1 + i, 21 + i, -(2 + i), -(11 + i)};
  Plane Surface(1 + i) = {1 + i};
EndFor

// The legs below the two outer blocks, each in two halves.
For half In {1 : 2}
  n = 100 * half;
  above = half == 1 ? 11 : 101;  // The first of the points above.
  For i In {0 : 4 : 4}
    For side In {i : i + 1}
      Point(n + 1 + side) = {x[side], 0, -height * half / 2};
      Line(n + 1 + side) = {above + side, n + 1 + side};
      Transfinite Curve{n + 1 + side} = 1 + Round((9 - 2 * half) * refinement);
    EndFor
    Line(n + 21 + i) = {n + 1 + i, n + 2 + i};
    Transfinite Curve{n + 21 + i} = 1 + through;
    Curve Loop(n + i) = {n + 1 + i, n + 21 + i, -(n + 2 + i), -(n - 79 + i)};
    Plane Surface(n + i) = {n + i};
  EndFor
EndFor
Transfinite Surface{:};
Recombine Surface{:};

swept[] = Extrude {0, -width, 0} { Surface{:}; Layers{Round(6 * refinement)}; Recombine; };
Physical Volume("legs") = {swept[1], swept[25], swept[31], swept[37], swept[43], swept[49]};
Physical Volume("joints") = {swept[7], swept[19]};
Physical Volume("web") = {swept[13]};
