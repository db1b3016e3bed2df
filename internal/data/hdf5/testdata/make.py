"""Writes HDF5 files with h5py and hdf5plugin, and beside each what h5py reads from it.

python make.py FOLDER            the samples of this folder
python make.py FOLDER SEED N     N datasets of random types, shapes, chunks and filters
"""

import ctypes
import os
import sys
from typing import Any

import h5py
import hdf5plugin
import numpy as np

FILTERS: dict[str, Any] = {
    "gzip": {"compression": "gzip"},
    "shuffle": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "fletcher": {"fletcher32": True},
    "lzf": {"compression": "lzf"},
    "zstd": hdf5plugin.Zstd(),
    "lz4": hdf5plugin.LZ4(),
    "lz4_blocks": hdf5plugin.LZ4(nbytes=100),
    "bzip2": hdf5plugin.BZip2(),
    "bitshuffle": hdf5plugin.Bitshuffle(cname="none"),
    "bitshuffle_lz4": hdf5plugin.Bitshuffle(),
    "bitshuffle_zstd": hdf5plugin.Bitshuffle(nelems=16, cname="zstd"),
}
TYPES = ["?", "i1", "u1", "<i2", ">u2", "<u2", ">i4", "<u4", "<i8", ">u8"]
TYPES += ["<f2", "<f4", ">f4", "<f8", ">f8", "<c8", ">c16", "<c16"]
LIBRARY = ctypes.CDLL(h5py.h5p.__file__)


def ramp(shape: tuple[int, ...], dtype: Any = "u2") -> np.ndarray:
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape) * 7 % 251 - 20
    return (values * (1 - 0.5j) if np.dtype(dtype).kind == "c" else values).astype(
        dtype
    )


def record(name: str) -> None:
    """Saves what h5py reads, with a bar for each slash."""
    read: dict[str, Any] = {}
    with h5py.File(name) as f:

        def visit(path: str) -> None:
            item = f.get(path)
            if not isinstance(item, h5py.Dataset) or item.shape is None:
                return
            values = np.asarray(item[()])
            parts = {f".{k}": values[k] for k in values.dtype.names or ()} or {
                "": values
            }
            for field, part in parts.items():
                if part.dtype.kind in "biufc":
                    read[path.replace("/", "|") + field] = part.astype(part.dtype.str)

        f.visit_links(visit)
    np.savez_compressed(name.removesuffix(".h5"), **read)


def low_level(
    f: Any, name: str, values: np.ndarray, plist: Any, stored: Any = None
) -> None:
    stored = stored or h5py.h5t.py_create(values.dtype)
    space = h5py.h5s.create_simple(values.shape)
    h5py.Dataset(h5py.h5d.create(f.id, name.encode(), stored, space, plist))[...] = (
        values
    )


def properties() -> Any:
    return h5py.h5p.create(h5py.h5p.DATASET_CREATE)


def write_types(f: Any) -> None:
    for dtype in TYPES:
        f[dtype.replace("<", "le_").replace(">", "be_").replace("?", "bool")] = ramp(
            (2, 3), dtype
        )
    f["scalar"], f["empty"], f["null"] = 2.5, np.zeros((0, 3)), h5py.Empty("f8")
    f["enum"] = ramp((4,), h5py.enum_dtype({"red": 0, "green": 7}, "i2"))
    f.create_dataset("vectors", (4,), "(2,3)f4")[...] = ramp((4, 2, 3))
    records = np.zeros(
        3, [("x", "f4"), ("name", "S3"), ("z", "c16"), ("v", "i2", (2,))]
    )
    records["x"], records["z"], records["v"] = [1, 2, 3], [1j, 2, 3], ramp((3, 2))
    f["records"] = records
    f["named_type"] = np.dtype(">i2")
    f.create_dataset("of_named_type", data=ramp((3,), "i2"), dtype=f["named_type"])
    narrow = h5py.h5t.STD_I16BE.copy()
    narrow.set_precision(12)
    narrow.set_offset(3)
    low_level(f, "narrow", ramp((9,), "i2"), properties(), narrow)
    f["text"], f["texts"] = "Ångström", np.array([b"ab", b"", b"cdef"])


def write_layouts(f: Any) -> None:
    frames = ramp((3, 10, 7))
    for name, limit in {
        "fixed": None,
        "roomy": (5, 30, 9),
        "growing": (None, 10, 7),
        "growing_within": (4, None, 12),
        "growing_twice": (None, 10, None),
    }.items():
        f.create_dataset(name, data=frames, chunks=(2, 4, 3), maxshape=limit)
        f.create_dataset(
            name + "_packed",
            data=frames,
            chunks=(2, 4, 5),
            maxshape=limit,
            compression=1,
        )
    f.create_dataset("single", data=frames, chunks=frames.shape)
    for name, options in FILTERS.items():
        f.create_dataset(name, data=frames, chunks=frames.shape, **options)
    compact, implicit, edges = properties(), properties(), properties()
    compact.set_layout(h5py.h5d.COMPACT)
    implicit.set_chunk((2, 4, 3))
    implicit.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    edges.set_chunk((2, 4, 5))
    edges.set_deflate(1)
    LIBRARY.H5Pset_chunk_opts(ctypes.c_int64(edges.id), 2)
    for name, plist in {
        "compact": compact,
        "implicit": implicit,
        "plain_edges": edges,
    }.items():
        low_level(f, name, frames, plist)
    f.create_dataset("unwritten", (2, 3), "f8", fillvalue=-1.5)
    f.create_dataset("half_written", (4, 3), "i2", chunks=(2, 3), fillvalue=9)[2:] = 1


def write_indexes(f: Any, modern: bool) -> None:
    """Indexes with several levels, or with pages."""
    f.create_dataset(
        "tree", data=ramp((10, 10), "u1"), chunks=(1, 1), maxshape=(None, None)
    )
    if modern:
        f.create_dataset("paged", (2500,), "u1", chunks=(1,))[2100::150] = 3
        far = f.create_dataset("far", (140_000,), "u1", chunks=(1,), maxshape=(None,))
        far[[0, 5, 100, 300, 1000, 135_000]] = [1, 2, 3, 4, 5, 6]


def write_links(f: Any, modern: bool) -> None:
    f["a/b/data"] = ramp((2, 2))
    f["soft"], f["a/relative"] = h5py.SoftLink("/a/b/data"), h5py.SoftLink("b/data")
    f["external"] = h5py.ExternalLink("part0.h5", "/data")
    f["a/b/up"], f["alias"] = f["a"], h5py.SoftLink("/a/b")
    f.create_dataset(
        "raw", data=ramp((5, 2)), external=[("raw.bin", 4, 6), ("raw.bin", 16, 14)]
    )
    many = f.create_group("many", track_order=modern)
    for i in range(90):
        many[f"{i:03}".ljust(40, "x")] = f["a/b/data"]
    attributes = f["a"].attrs
    attributes.update({f"n{i}": i for i in range(12)})
    attributes.update(units="µm", fixed=np.bytes_("NXentry"), pixel=[1.5, 2.5])
    attributes["self"] = f["a"].ref
    if modern:
        attributes["long"] = np.arange(5000, dtype="u1")


def source(part: int) -> Any:
    return h5py.VirtualSource(f"part{part}.h5", "data", (2, 4, 3))


def write_virtual(f: Any) -> None:
    f["own"] = ramp((4, 3), "f4")
    layouts = {
        name: h5py.VirtualLayout((4, 5, 3), "f8")
        for name in ("stacked", "woven", "reshaped")
    }
    layouts["stacked"][:2, 1:], layouts["stacked"][2, :4] = (
        source(0),
        h5py.VirtualSource(f["own"]),
    )
    layouts["stacked"][1, 1] = source(1)[1, :3, 2]
    layouts["woven"][::2, :4], layouts["woven"][1::2, 1:, ::2] = (
        source(0),
        source(1)[:, :, 1:],
    )
    layouts["reshaped"][:, [0, 4]] = source(1)
    layouts["nested"] = h5py.VirtualLayout((5, 3), "f8")
    layouts["nested"][...] = h5py.VirtualSource(".", "woven", (4, 5, 3))[1]
    for name, layout in layouts.items():
        f.create_virtual_dataset(name, layout, fillvalue=-1)
    endless = h5py.h5s.UNLIMITED
    for name, file in {"series": b"part%b.h5", "endless": b"part1.h5"}.items():
        space, plist = h5py.h5s.create_simple((1, 4, 3), (endless, 4, 3)), properties()
        taken = h5py.h5s.create_simple((2, 4, 3), (endless, 4, 3))
        space.select_hyperslab((0, 0, 0), (endless, 1, 1), (3, 1, 1), (2, 4, 3))
        if name == "endless":
            taken.select_hyperslab((0, 0, 0), (1, 1, 1), (1, 1, 1), (endless, 4, 3))
        plist.set_virtual(space, file, b"data", taken)
        h5py.h5d.create(f.id, name.encode(), h5py.h5t.STD_U16LE, space, plist)


def write_broken(f: Any) -> None:
    f["dangling"], f["lost"] = (
        h5py.SoftLink("/nowhere"),
        h5py.ExternalLink("gone.h5", "/data"),
    )
    f["ping"], f["pong"] = (
        h5py.SoftLink("/pong"),
        h5py.ExternalLink("broken.h5", "/ping"),
    )
    for name, (file, path) in {
        "no_file": ("gone.h5", "data"),
        "no_source": ("part0.h5", "other"),
        "short_source": ("part0.h5", "data"),
        "own_source": (".", "own_source"),
    }.items():
        layout = h5py.VirtualLayout((3, 4, 3), "u2")
        layout[...] = h5py.VirtualSource(file, path, (3, 4, 3))
        f.create_virtual_dataset(name, layout)
    f.create_dataset("absurd", (10**7, 10**7), "f8", chunks=(10, 10))
    f.create_dataset("zfp", data=ramp((8, 8), "f8"), **hdf5plugin.Zfp(reversible=True))
    f.create_dataset("ragged", (2,), h5py.vlen_dtype("f8"))


def write_shared() -> None:
    """Types, shapes, filters and attributes in the heap of shared messages."""
    plist = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    LIBRARY.H5Pset_shared_mesg_nindexes(ctypes.c_int64(plist.id), 1)
    LIBRARY.H5Pset_shared_mesg_index(ctypes.c_int64(plist.id), 0, 0x182A, 1)
    plist.set_sizes(4, 4)
    with h5py.File(h5py.h5f.create(b"shared.h5", fcpl=plist)) as f:
        for name in "abc":
            f.create_dataset(name, data=ramp((3, 2)), compression=1, fillvalue=3).attrs[
                "units"
            ] = "m"
    record("shared.h5")


def write_samples() -> None:
    for part in range(2):
        with h5py.File(f"part{part}.h5", "w", libver="latest") as f:
            f.create_dataset(
                "data",
                data=ramp((2, 4, 3)) + part,
                chunks=(1, 2, 3),
                maxshape=(None, 4, 3),
            )
    for name, version, block in (
        ("oldest.h5", "earliest", 0),
        ("newest.h5", "latest", 1024),
    ):
        with h5py.File(name, "w", libver=version, userblock_size=block) as f:
            write_types(f.create_group("types"))
            write_layouts(f.create_group("layouts"))
            write_indexes(f.create_group("indexes"), version == "latest")
            write_links(f, version == "latest")
            write_virtual(f)
        record(name)
    with h5py.File("broken.h5", "w", libver="latest") as f:
        write_broken(f)
    write_shared()


def write_random(seed: int, count: int) -> None:
    rng = np.random.default_rng(seed)
    for version in "earliest", "v108", "latest":
        with h5py.File(f"{version}.h5", "w", libver=(version, "latest")) as f:
            for i in range(count):
                rank = rng.integers(1, 5)
                shape = tuple(
                    rng.integers(1, 2 + int(30_000 ** (1 / rank)), rank).tolist()
                )
                values = ramp(shape, TYPES[i % len(TYPES)])
                values.flat[:: rng.integers(1, 50)] = rng.integers(100)
                options = dict(FILTERS.get(str(rng.choice([*FILTERS, "", "", ""])), {}))
                if options or rng.random() < 0.7:
                    options["chunks"] = tuple(
                        int(n ** rng.uniform(0.3, 1)) for n in shape
                    )
                    options["maxshape"] = tuple(
                        [n, 2 * n, None][rng.integers(3)] for n in shape
                    )
                f.create_dataset(f"d{i}", data=values, **options)
        record(f"{version}.h5")


os.chdir(sys.argv[1])
if len(sys.argv) > 2:
    write_random(int(sys.argv[2]), int(sys.argv[3]))
else:
    write_samples()
