"""Writes the NumPy and SciPy samples. make.m writes Octave's, with the same values."""

import numpy as np
import scipy.io
import scipy.sparse as sp

A = np.array([[1, 0, 3, 4], [0, 6, 0, 8], [9, 10, 0, 100]], dtype=float)
Z = A * (1 - 0.5j)
T = np.arange(24.0).reshape(2, 3, 4)

for code in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]:
    np.save(f"A.{code}.npy", A.astype(code))
np.save("A.long.npy", A.astype(np.longdouble))
np.save("A.big-endian.npy", A.astype(">i4"))
np.save("Z.c8.npy", Z.astype("c8"))
np.save("Z.big-endian-fortran.npy", np.asfortranarray(Z.astype(">c16")))
np.save("T.fortran.npy", np.asfortranarray(T))
for major in (2, 3):
    with open(f"A.version{major}.npy", "wb") as out:
        np.lib.format.write_array(out, A, version=(major, 0))

np.savez("stored.npz", A=A, Z=Z, T=T, note="text")
np.savez_compressed("deflated.npz", A=A, Z=Z, T=T)
for layout in ["csr", "csc", "coo", "dia"]:
    sp.save_npz(f"Z.{layout}.npz", sp.coo_array(Z).asformat(layout), compressed=False)
sp.save_npz("A.bsr.npz", sp.bsr_array(A, blocksize=(3, 2)), compressed=False)

scipy.io.savemat("scipy4.mat", {"A": sp.csc_array(A), "Z": Z}, format="4")
scipy.io.savemat("scipy5.mat", {"A": A.astype("i2"), "Z": sp.csc_array(Z), "T": T})
scipy.io.mmwrite("Z.array.mtx", Z)
scipy.io.mmwrite("A.coordinate.mtx", sp.coo_array(A))
np.savetxt("A.savetxt.txt", A, header="a b c d")
np.savetxt("Z.savetxt.csv", Z, delimiter=",")
