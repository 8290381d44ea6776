#include "setting_rules.h"

#include <algorithm>
#include <initializer_list>

#include "../boards.h"
#include "../fetch/url.h"
#include "../text.h"
#include "certificate.h"

namespace portgauge {
namespace {

using Tidied = std::optional<std::string>;

Tidied keepIf(bool good, std::string_view value) { return good ? Tidied(value) : std::nullopt; }

bool hasNoControls(std::string_view text) {
  return std::none_of(text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

Tidied oneOf(std::string_view value, std::initializer_list<std::string_view> choices) {
  const std::string lower = lowercase(value);
  return keepIf(std::find(choices.begin(), choices.end(), lower) != choices.end(), lower);
}

Tidied tidySsid(std::string_view value) { return keepIf(value.size() <= 32 && hasNoControls(value), value); }

Tidied tidyPassword(std::string_view value) {
  const bool phrase = value.size() >= 8 && value.size() <= 63 && hasNoControls(value);
  const bool key = value.size() == 64 && value.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  return keepIf(phrase || key, value);
}

Tidied tidyUrl(std::string_view value) {
  const bool hasScheme = value.find("://") != std::string_view::npos;
  const std::optional<Url> url = parseUrl((hasScheme ? "" : "https://") + std::string(value));
  if (!url) return std::nullopt;

  // What people copy is often a page of the dashboard, or the frame's own address.
  std::string path = url->path.substr(0, url->path.find('?')) + "/";
  for (const char* page : {"/display/", "/displays/", "/sign-in/", "/hosts/", "/incidents/", "/settings/"}) {
    if (const size_t start = path.find(page); start != std::string::npos) path.erase(start + 1);
  }
  path.erase(path.find_last_not_of('/') + 1);
  return keepIf(url->origin.size() + path.size() <= 200, url->origin + path);
}

Tidied tidyToken(std::string_view value) { return keepIf(value.size() <= 256 && isPlainWord(value), value); }

Tidied tidyRoot(std::string_view value) {
  const Tidied base64 = certificateBase64(value);
  return base64 && base64->size() <= 3000 ? base64 : std::nullopt;
}

Tidied tidyRefresh(std::string_view value) { return oneOf(value, {"full", "fast", "partial"}); }

Tidied tidyPower(std::string_view value) { return oneOf(value, {"usb", "battery"}); }

// The other pins that can measure a voltage belong to Wi-Fi while it is on.
Tidied tidyBatteryPin(std::string_view value) { return oneOf(value, {"none", "32", "33", "34", "35", "36", "39"}); }

Tidied tidyBoard(std::string_view value) {
  const std::string name = lowercase(value);
  return keepIf(findBoard(name) != nullptr, name);
}

}  // namespace

const std::array<SettingRule, kSettingCount> kSettingRules = {{
    {Setting::Ssid, "ssid", "", "The Wi-Fi network (2.4 GHz)", "a name of 1 to 32 bytes", true, false, tidySsid},
    {Setting::Password, "password", "", "Its password", "8 to 63 bytes, or \"\" for an open network", false, true,
     tidyPassword},
    {Setting::Url, "url", "", "The dashboard's address", "https://HOST or http://HOST:PORT, of at most 200 characters",
     true, false, tidyUrl},
    {Setting::Token, "token", "", "This display's token", "at most 256 ASCII characters, with no space", true, true,
     tidyToken},
    {Setting::Root, "root", "", "A private root to trust too", "one whole PEM certificate of at most 3 KB, or \"\"",
     false, true, tidyRoot},
    {Setting::Refresh, "refresh", "full", "How the glass is redrawn", "full, fast or partial", false, false,
     tidyRefresh},
    {Setting::Power, "power", "usb", "On a battery it sleeps", "usb or battery", false, false, tidyPower},
    {Setting::BatteryPin, "battery-pin", "none", "The GPIO at half the battery's voltage", "none, 32 to 36, or 39",
     false, false, tidyBatteryPin},
    {Setting::Board, "board", kBoards[0].board, "The wiring", "a name from src/core/boards.h", false, false, tidyBoard},
}};

const SettingRule* findRule(std::string_view name) {
  for (const SettingRule& rule : kSettingRules) {
    if (name == rule.name) return &rule;
  }
  return nullptr;
}

std::optional<std::string> check(const SettingRule& rule, std::string_view value) {
  return value.empty() ? keepIf(!rule.required, "") : rule.tidy(value);
}

}  // namespace portgauge
