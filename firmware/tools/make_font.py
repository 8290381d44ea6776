"""Prints src/core/screens/font_data.h: the board's typeface as one-bit glyphs. Run by `make firmware-font`."""

import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

FILES = Path(__file__).parents[2] / "node_modules/@fontsource/ibm-plex-sans-condensed/files"
# Name, size in pixels, weight.
FONTS = [("Large", 64, 700), ("Medium", 30, 700), ("Small", 22, 500)]


def listing(items: list[str]) -> str:
    return textwrap.fill(",".join(items).replace("},", "}, "), 118, initial_indent="  ", subsequent_indent="  ")


def font_source(name: str, size: int, weight: int) -> str:
    face = ImageFont.truetype(
        FILES / f"ibm-plex-sans-condensed-latin-{weight}-normal.woff", size, layout_engine=ImageFont.Layout.BASIC
    )
    glyphs: list[str] = []
    bits = b""
    for character in map(chr, range(ord(" "), ord("~") + 1)):
        # After a space, since Pillow misplaces a first letter that overhangs to the left.
        page = Image.new("1", (2 * size, 2 * size))
        ImageDraw.Draw(page).text((0, size), f" {character}", font=face, fill=1, anchor="ls")
        box = page.getbbox() or (0, 0, 0, 0)
        image = page.crop(box)
        left, top = box[0] - round(face.getlength(" ", mode="1")), box[1] - size
        advance = round(face.getlength(character, mode="1"))
        glyphs.append(f"{{{len(bits)},{image.width},{image.height},{left},{top},{advance}}}")
        bits += image.tobytes()
    rows = [",".join(map(str, bits[start : start + 30])) for start in range(0, len(bits), 30)]
    return "\n".join(
        [
            f"inline constexpr Glyph k{name}Glyphs[] = {{\n{listing(glyphs)}}};",
            f"inline constexpr uint8_t k{name}Bits[] = {{\n" + ",\n".join(rows) + "};",
            f"inline constexpr Font k{name}{{k{name}Glyphs, k{name}Bits, {size}}};\n",
        ]
    )


def main() -> None:
    print("// Made by `make firmware-font` from IBM Plex Sans Condensed.")
    print("// Copyright IBM Corp., under the SIL Open Font License 1.1.")
    print('// clang-format off\n#pragma once\n\n#include "font.h"\n\nnamespace portgauge {\n')
    for font in FONTS:
        print(font_source(*font))
    print("}  // namespace portgauge")


if __name__ == "__main__":
    main()
