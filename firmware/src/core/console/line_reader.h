#pragma once

#include <optional>
#include <string>

#include "../hardware.h"

namespace portgauge {

constexpr size_t kLongestLine = 3500;

/// Cuts what arrives on the serial port into lines: at CR, LF or both, or, for a Serial Monitor that is set to
/// "No line ending", at a pause. A pasted certificate is one line.
class LineReader {
 public:
  explicit LineReader(SerialPort& port) : port_(port) {}

  void poll(Millis now);
  /// Never empty. A line that was too long comes cut to `kLongestLine` + 1 bytes.
  std::optional<std::string> next();
  /// Whether a line is under way, or waits to be taken.
  bool busy() const { return midLine() || !ready_.empty(); }

 private:
  bool midLine() const { return !line_.empty(); }
  void take(char c, Millis now);
  bool inCertificate() const;
  void endLine();

  SerialPort& port_;
  std::string line_;
  std::string ready_;  // whole lines, each ending in LF
  Millis lastByteAt_{0};
  bool typedByHand_ = false;
  bool endsItsLines_ = false;
};

}  // namespace portgauge
