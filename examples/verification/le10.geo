// A quarter of a thick elliptic plate with an elliptic hole, in two layers so that the line halfway
// up its outer face can be held. The cells are finest at the edge where the stress is read.
SetFactory("OpenCASCADE");
Disk(1) = {0, 0, -0.3, 3.25, 2.75};
Disk(2) = {0, 0, -0.3, 2, 1};
Rectangle(3) = {0, 0, -0.3, 4, 4};
BooleanDifference(4) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
BooleanIntersection(5) = { Surface{4}; Delete; }{ Surface{3}; Delete; };
lower[] = Extrude {0, 0, 0.3} { Surface{5}; };
Extrude {0, 0, 0.3} { Surface{lower[0]}; }

Mesh.MeshSizeMax = 0.3;
MeshSize{ Point In BoundingBox{1.9, -0.1, -1, 2.1, 0.1, 1} } = 0.05;
