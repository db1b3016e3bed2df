"""Writes the sample pictures with Pillow and libtiff's tiffcp. Run it in this folder."""

import subprocess

import numpy as np
from PIL import Image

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
