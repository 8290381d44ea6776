#pragma once

#include <cstdint>

#include "../failure.h"
#include "../frame.h"

namespace portgauge {

/// Names what is on the glass, or should be. Equal pictures have equal pixels.
struct Picture {
  /// The numbers are stored in flash: add at the end.
  enum class Kind : uint8_t { Unknown, Fresh, Stale, Trouble, SetUp, Pattern };

  Kind kind = Kind::Unknown;
  uint32_t crc = 0;                    // of the frame in `Fresh` and `Stale`
  Failure why = Failure::None;         // for `Stale` and `Trouble`
  Rotation rotation = Rotation::None;  // likewise

  bool hasFrame() const { return kind == Kind::Fresh || kind == Kind::Stale; }

  bool operator==(const Picture& other) const {
    return kind == other.kind && crc == other.crc && why == other.why && rotation == other.rotation;
  }
  bool operator!=(const Picture& other) const { return !(*this == other); }
};

}  // namespace portgauge
