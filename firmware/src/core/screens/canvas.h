#pragma once

#include <string_view>

#include "../frame.h"
#include "font.h"

namespace portgauge {

enum class Ink : uint8_t { Black, White };

/// Draws on a frame as if on the upright page. What falls outside is cut off.
class Canvas {
 public:
  Canvas(Frame& frame, Rotation rotation) : frame_(frame), rotation_(rotation) {}

  bool portrait() const { return rotation_ == Rotation::Quarter || rotation_ == Rotation::ThreeQuarters; }
  int width() const { return portrait() ? kFrameHeight : kFrameWidth; }
  int height() const { return portrait() ? kFrameWidth : kFrameHeight; }

  void fill(int left, int top, int width, int height, Ink ink);
  void text(const Font& font, int left, int baseline, std::string_view text, Ink ink);
  void centred(const Font& font, int centre, int baseline, std::string_view text, Ink ink);
  /// Breaks `text` at spaces to fit `width`, and returns the bottom of its last line.
  int paragraph(const Font& font, int left, int top, int width, std::string_view text, Ink ink);

 private:
  void plot(int x, int y, Ink ink);

  Frame& frame_;
  Rotation rotation_;
};

int textWidth(const Font& font, std::string_view text);

}  // namespace portgauge
