#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace portgauge {

inline constexpr std::string_view kPemBegin = "-----BEGIN CERTIFICATE-----";
inline constexpr std::string_view kPemEnd = "-----END CERTIFICATE-----";

/// The base64 of one certificate, however a paste broke its lines, if it is as long as it says it is.
std::optional<std::string> certificateBase64(std::string_view pem);

std::string toPem(std::string_view base64);

}  // namespace portgauge
