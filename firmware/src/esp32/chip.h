#pragma once

#include <vector>

#include "../core/settings/settings.h"

namespace portgauge {

void startDisplay(const std::vector<Preset>& presets);
void runDisplay();

}  // namespace portgauge
