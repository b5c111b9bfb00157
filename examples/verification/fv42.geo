// An eighth of a thick hollow sphere.
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 6, 0, Pi / 2, Pi / 2};
Sphere(2) = {0, 0, 0, 1.8};
BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }
