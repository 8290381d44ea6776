#include "canvas.h"

#include <algorithm>
#include <utility>

#include "../text.h"

namespace portgauge {
namespace {

/// As many of the first words as fit; one at least.
std::string_view firstLine(const Font& font, std::string_view text, int width) {
  while (textWidth(font, text) > width && text.find(' ') != std::string_view::npos) {
    text = text.substr(0, text.rfind(' '));
  }
  return text;
}

}  // namespace

int textWidth(const Font& font, std::string_view text) {
  int width = 0;
  for (const char c : text) width += font.glyph(c).advance;
  return width;
}

void Canvas::plot(int x, int y, Ink ink) {
  if (x < 0 || y < 0 || x >= width() || y >= height()) return;
  if (portrait()) std::swap(x, y);
  if (rotation_ == Rotation::Quarter || rotation_ == Rotation::Half) x = kFrameWidth - 1 - x;
  if (rotation_ == Rotation::Half || rotation_ == Rotation::ThreeQuarters) y = kFrameHeight - 1 - y;
  uint8_t& pixels = frame_[y * kRowBytes + x / 8];
  const int mask = 0x80 >> (x % 8);
  pixels = ink == Ink::White ? pixels | mask : pixels & ~mask;
}

void Canvas::fill(int left, int top, int width, int height, Ink ink) {
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) plot(x, y, ink);
  }
}

void Canvas::text(const Font& font, int left, int baseline, std::string_view text, Ink ink) {
  for (const char c : text) {
    const Glyph& glyph = font.glyph(c);
    const uint8_t* row = font.bits + glyph.offset;
    for (int y = 0; y < glyph.height; ++y, row += (glyph.width + 7) / 8) {
      for (int x = 0; x < glyph.width; ++x) {
        if ((row[x / 8] & (0x80 >> (x % 8))) != 0) plot(left + glyph.left + x, baseline + glyph.top + y, ink);
      }
    }
    left += glyph.advance;
  }
}

void Canvas::centred(const Font& font, int centre, int baseline, std::string_view text, Ink ink) {
  this->text(font, centre - textWidth(font, text) / 2, baseline, text, ink);
}

int Canvas::paragraph(const Font& font, int left, int top, int width, std::string_view text, Ink ink) {
  while (!text.empty()) {
    const std::string_view line = firstLine(font, text, width);
    this->text(font, left, top + font.size * 9 / 10, line, ink);
    top += font.size * 6 / 5;
    text = trim(text.substr(line.size()));
  }
  return top;
}

}  // namespace portgauge
