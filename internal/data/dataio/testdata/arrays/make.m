% Writes Octave's samples, with the values of arrays.py.
save_header_format_string('# Created by Octave');
A = [1 0 3 4; 0 6 0 8; 9 10 0 100];
Z = A * (1 - 0.5i);
T = permute(reshape(0:23, 4, 3, 2), [3 2 1]);
note = sprintf('# name: A\n# type: scalar');
s = struct('A', int32(A), 'Z', single(Z), 'inner', struct('Z', sparse(Z)));
c = {sparse(A), T};
runs = struct('A', {A, 2 * A});
mask = A > 5;
save -v6 octave6.mat A Z T note s c runs mask
save -v7 octave7.mat A Z T note s c runs mask
f = @(x) A * x;
range = 0:0.5:2;
diagonal = diag([2 3]);
permutation = eye(3)(:, [2 3 1]);
save -text octave-text.mat note f A Z T s c runs mask range diagonal permutation
csvwrite('Z.csvwrite.csv', Z);
save -ascii A.ascii.txt A
