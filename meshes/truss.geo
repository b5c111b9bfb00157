// A plane Warren truss of six bays, in the x-z plane.
DefineConstant[depth = 3];
bays = 6;
bay = 4;
For i In {0:bays}
  Point(1 + i) = {i * bay, 0, 0};
EndFor
For i In {1:bays}
  Point(100 + i) = {(i - 0.5) * bay, 0, depth};
  Line(i) = {i, i + 1};
  Line(200 + i) = {i, 100 + i};
  Line(300 + i) = {100 + i, i + 1};
EndFor
For i In {1:bays - 1}
  Line(100 + i) = {100 + i, 101 + i};
EndFor
Physical Curve("chords") = {1:bays, 101:99 + bays};
Physical Curve("diagonals") = {201:200 + bays, 301:300 + bays};
Physical Point("pin") = {1};
Physical Point("roller") = {bays + 1};
Physical Point("middle") = {1 + bays / 2};
