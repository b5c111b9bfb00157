// A steel block with a hole through it, clamped at one end, in five slabs along its length.
SetFactory("OpenCASCADE");
For i In {1 : 5}
  Box(i) = {0.08 * (i - 1), 0, 0, 0.08, 0.2, 0.15};
EndFor
Cylinder(6) = {0.28, 0.1, -1, 0, 0, 2, 0.025};
BooleanDifference{ Volume{4}; Delete; }{ Volume{6}; Delete; }
Coherence;
For i In {1 : 5}
  Physical Volume(i) = Volume In BoundingBox{0.08 * (i - 1) - 1e-4, -1, -1, 0.08 * i + 1e-4, 1, 1};
EndFor
Physical Surface("base") = Surface In BoundingBox{-1e-4, -1, -1, 1e-4, 1, 1};
