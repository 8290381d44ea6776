#pragma once

#include "../glass/picture.h"

namespace portgauge {

/// Draws what the firmware adds by itself. For a picture that has a frame, `frame` must hold it already.
void draw(const Picture& picture, Frame& frame);

}  // namespace portgauge
