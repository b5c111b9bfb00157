// A steel block with a hole through it, clamped at one end.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 0.4, 0.2, 0.15};
Cylinder(2) = {0.25, 0.1, -1, 0, 0, 2, 0.05};
BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }
Physical Volume("body") = Volume{:};
Physical Surface("base") = Surface In BoundingBox{-1e-4, -1, -1, 1e-4, 1, 1};
