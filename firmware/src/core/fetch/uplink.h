#pragma once

#include "../hardware.h"
#include "../settings/settings.h"
#include "../timekeeper.h"
#include "frame_client.h"

namespace portgauge {

constexpr Millis kJoinTimeout = 20s;
constexpr Millis kLongestAttempt = kJoinTimeout + kFetchTimeout;

/// One attempt to get the frame: joins the Wi-Fi if need be, then asks the server.
FrameAnswer attemptFetch(const Hardware& hardware, Timekeeper& time, const Settings& settings, const std::string& etag,
                         Failure lastError, Frame& buffer);

/// If it is wired.
std::optional<int> batteryMillivolts(Power& power, const Settings& settings);

}  // namespace portgauge
