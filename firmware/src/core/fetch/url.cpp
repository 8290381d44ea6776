#include "url.h"

#include "../text.h"

namespace portgauge {
namespace {

bool isHost(std::string_view host) {
  if (startsWith(host, "[") && endsWith(host, "]")) {
    return host.size() > 2 && host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1;
  }
  return !host.empty() && host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._") == std::string_view::npos;
}

}  // namespace

std::optional<Url> parseUrl(std::string_view text) {
  text = text.substr(0, text.find('#'));
  const size_t separator = text.find("://");
  if (separator == std::string_view::npos || !isPlainWord(text)) return std::nullopt;
  const std::string scheme = lowercase(text.substr(0, separator));
  if (scheme != "https" && scheme != "http") return std::nullopt;

  text.remove_prefix(separator + 3);
  std::string host = lowercase(text.substr(0, text.find_first_of("/?")));
  std::string path(text.substr(host.size()));
  if (startsWith(path, "?")) path.insert(0, "/");

  std::string port;
  if (const size_t colon = host.rfind(':'); colon != std::string::npos && !endsWith(host, "]")) {
    const auto number = parseNumber(std::string_view(host).substr(colon + 1));
    if (!number || *number == 0 || *number > 65535) return std::nullopt;
    if (*number != (scheme == "https" ? 443U : 80U)) port = ":" + std::to_string(*number);
    host.erase(colon);
  }
  if (!isHost(host)) return std::nullopt;
  return Url{scheme + "://" + host + port, path};
}

std::optional<Url> resolve(const Url& base, std::string_view location) {
  const std::string target(location);
  if (target.empty()) return std::nullopt;
  if (startsWith(target, "//")) return parseUrl(base.origin.substr(0, base.origin.find("//")) + target);
  if (startsWith(target, "/")) return parseUrl(base.origin + target);
  if (target.find(':') < target.find_first_of("/?#")) return parseUrl(target);

  const std::string file = base.path.empty() ? "/" : base.path.substr(0, base.path.find('?'));
  return parseUrl(base.origin + (startsWith(target, "?") ? file : file.substr(0, file.rfind('/') + 1)) + target);
}

}  // namespace portgauge
