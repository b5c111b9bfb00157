// A gusseted angle with a bored upright, clamped underneath.
SetFactory("OpenCASCADE");
Box(1) = {0, -0.06, 0, 0.12, 0.12, 0.012};
Box(2) = {0, -0.06, 0, 0.01, 0.12, 0.2};
Wedge(3) = {0, 0, 0, 0.1, 0.11, 0.008};
Rotate {{1, 0, 0}, {0, 0, 0}, Pi / 2} { Volume{3}; }
Translate {0.005, 0.02, 0.005} { Volume{3}; }
BooleanUnion(4) = { Volume{1}; Delete; }{ Volume{2, 3}; Delete; };
Cylinder(5) = {-1, 0, 0.16, 2, 0, 0, 0.02};
BooleanDifference{ Volume{4}; Delete; }{ Volume{5}; Delete; }
Physical Volume("body") = Volume{:};
Physical Surface("base") = Surface In BoundingBox{-1, -1, -1e-4, 1, 1, 1e-4};
