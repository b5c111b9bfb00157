// The source of bracket.step, in millimetres: a filleted angle with four bolt holes, and a bush.
// The STEP file is Gmsh's export of this, with its parts named.
SetFactory("OpenCASCADE");
e = 0.01;

Box(1) = {0, -40, 0, 90, 80, 10};
Box(2) = {0, -40, 0, 10, 80, 100};
BooleanUnion(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
edges() = Curve In BoundingBox{10 - e, -40 - e, 10 - e, 10 + e, 40 + e, 10 + e};
angle() = Fillet{3}{edges()}{8};
edges() = Curve In BoundingBox{-e, -40 - e, 100 - e, 10 + e, -40 + e, 100 + e};
edges() += Curve In BoundingBox{-e, 40 - e, 100 - e, 10 + e, 40 + e, 100 + e};
angle() = Fillet{angle(0)}{edges()}{20};

Cylinder(11) = {35, -25, -1, 0, 0, 12, 4.5};
Cylinder(12) = {35, 25, -1, 0, 0, 12, 4.5};
Cylinder(13) = {75, -25, -1, 0, 0, 12, 4.5};
Cylinder(14) = {75, 25, -1, 0, 0, 12, 4.5};
Cylinder(15) = {-1, 0, 70, 12, 0, 0, 16};
BooleanDifference(20) = {Volume{angle(0)}; Delete;}{Volume{11:15}; Delete;};

Cylinder(21) = {-4, 0, 70, 18, 0, 0, 16};
Cylinder(22) = {-5, 0, 70, 20, 0, 0, 10};
BooleanDifference(23) = {Volume{21}; Delete;}{Volume{22}; Delete;};
