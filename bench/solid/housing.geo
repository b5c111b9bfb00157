// A bearing housing: a bored boss on a web and a foot with two bolt holes, clamped underneath.
SetFactory("OpenCASCADE");
Box(1) = {-0.2, -0.08, 0, 0.4, 0.16, 0.05};
Box(2) = {-0.08, -0.04, 0, 0.16, 0.08, 0.17};
Cylinder(3) = {0, -0.07, 0.19, 0, 0.14, 0, 0.1};
BooleanUnion(4) = { Volume{1}; Delete; }{ Volume{2, 3}; Delete; };
Cylinder(5) = {0, -1, 0.19, 0, 2, 0, 0.045};
Cylinder(6) = {-0.15, 0, -1, 0, 0, 2, 0.018};
Cylinder(7) = {0.15, 0, -1, 0, 0, 2, 0.018};
BooleanDifference{ Volume{4}; Delete; }{ Volume{5, 6, 7}; Delete; }
Physical Volume("body") = Volume{:};
Physical Surface("base") = Surface In BoundingBox{-1, -1, -1e-4, 1, 1, 1e-4};
