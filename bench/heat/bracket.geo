// A block with a bore, in free tetrahedra.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 0.2, 0.1, 0.08};
Cylinder(2) = {0.14, 0.05, 0, 0, 0, 0.08, 0.025};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
