"""Writes the sample pictures here, with Pillow, tifffile and libtiff's tiffcp."""

import subprocess
from typing import Any

import numpy as np
import tifffile
from PIL import Image, ImageOps

page, row, col = np.indices((3, 18, 20))
counts = 13001 * page + 997 * row + 3 * (col // 2)


def save(name: str, stack: np.ndarray) -> None:
    first, *rest = (Image.fromarray(frame) for frame in stack)
    first.save(name, save_all=bool(rest), append_images=rest)


def convert(source: str, name: str, options: str) -> None:
    subprocess.run(["tiffcp", *options.split(), source, name], check=True)


save("u16.png", counts[:1].astype(np.uint16))
save("u8.png", counts[:1].astype(np.uint8))
save("u8-rgb.png", np.stack([counts[:1].astype(np.uint8)] * 3, axis=-1))
save("u8-rgb.tif", np.stack([counts[:2].astype(np.uint8)] * 3, axis=-1))
save("u1.tif", counts[:1] % 2 == 1)
save("u16.tif", counts.astype(np.uint16))
save("f32.tif", (counts[:2] / -8).astype(np.float32))
convert("u16.tif", "u16-lzw-big-endian.tif", "-B -c lzw:2 -r 5")
convert("u16.tif", "u16-tiled-bigtiff.tif", "-8 -c zip:2 -t -w 16 -l 16")
convert("u16.tif", "u16-packbits.tif", "-c packbits")
convert("f32.tif", "f32-predicted.tif", "-c zip:3")
convert("u8-rgb.tif", "u8-rgb-lzw.tif", "-c lzw:2")

convert("u16.tif", "u16-low-bit-first.tif", "-f lsb2msb -c lzw")
convert("u16.tif", "u16-zstd.tif", "-c zstd")


def write(name: str, stack: np.ndarray, photometric: int = 1, **options: Any) -> None:
    tifffile.imwrite(name, stack, photometric=photometric, **options)


u8, u16 = counts.astype(np.uint8), counts.astype(np.uint16)
write("u8-white-is-zero.tif", 255 - u8, 0)
write("u8-one-directory.tif", u8, truncate=True)
write("u8-volume.tif", u8, volumetric=True, tile=(2, 16, 16), compression="zlib")
signed = {"cf": 0, "c0": -32768, "c1": 1}
write("u16-imagej-signed.tif", u16[:2] + 32768, imagej=True, metadata=signed)
planes = (33629, "2I", 3, (0, 1) * 3, False)
write("u8-metamorph.tif", u8, truncate=True, metadata=None, extratags=[planes])
with tifffile.TiffWriter("u16-preview-and-mask.tif") as mixed:
    mixed.write(u8[0])
    mixed.write(u16[0])
    mixed.write(u8[0] > 9, subfiletype=4, photometric="mask")
    mixed.write(u16[1])
with tifffile.TiffWriter("u8-orientations.tif") as turned:
    for orientation in range(1, 9):
        # Pillow turns a tagged picture upright, which shows where each stored pixel goes.
        shape = (18, 20) if orientation < 5 else (20, 18)
        places = Image.fromarray(np.arange(360, dtype=np.int32).reshape(shape))
        places.getexif()[274] = orientation
        stored = np.zeros(360, np.uint8)
        stored[np.asarray(ImageOps.exif_transpose(places))] = (
            13001 * (orientation - 1) + counts[0]
        )
        turned.write(
            stored.reshape(shape), extratags=[(274, "H", 1, orientation, False)]
        )
lookup = Image.fromarray(u8[0])
lookup.putpalette([level for i in range(256) for level in (0, 255 - i, 7)])
lookup.save("u8-palette.png")
lookup.save("u8-palette.tif")
Image.fromarray(counts[0] % 2 == 1).save("u1.png")
for name, picture in ("grey", u8[0]), ("colour", np.moveaxis(u8, 0, -1) // 4 + 90):
    Image.fromarray(picture).save(f"{name}.jpg", progressive=name == "grey")
    Image.open(f"{name}.jpg").convert("L").save(f"{name}-jpg.png")
