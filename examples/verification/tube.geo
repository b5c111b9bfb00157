// A slice of a quarter of a thick tube, in hexahedra that shrink towards the bore.
DefineConstant[bore = 0.05, outside = 0.1, through = 14, around = 16];
Point(1) = {bore, 0, 0};
Point(2) = {outside, 0, 0};
Line(1) = {1, 2};
Transfinite Curve{1} = through + 1 Using Progression 1.1;
s[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{1}; Layers{around}; Recombine; };
Extrude {0, 0, 0.01} { Surface{s[1]}; Layers{1}; Recombine; }
Physical Volume("tube") = Volume{:};
