#pragma once

#include <cstdint>

namespace portgauge {

struct Glyph {
  uint16_t offset;  // into the font's bits, where each row starts a new byte
  uint8_t width, height;
  int8_t left, top;  // from the pen, on the baseline
  uint8_t advance;
};

/// Printable ASCII.
struct Font {
  const Glyph* glyphs;
  const uint8_t* bits;
  int size;

  const Glyph& glyph(char c) const { return glyphs[(c >= ' ' && c <= '~' ? c : '?') - ' ']; }
};

}  // namespace portgauge
