#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "console/console.h"
#include "console/line_reader.h"
#include "fetch/schedule.h"
#include "glass/frame_store.h"
#include "glass/glass.h"
#include "settings/settings.h"

namespace portgauge {

/// The firmware. Each step works out which picture the glass should show, and moves it there when the glass may.
class Display {
 public:
  Display(const Hardware& hardware, const std::vector<Preset>& presets, Millis glassRest = kGlassRest);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;

  /// Does all that is due.
  void step();
  /// Waits, for half a minute at most, until something is; on a battery, in deep sleep for as long as it takes.
  void idle();

  bool hasAttempted() const { return lastAttempt_.has_value(); }
  /// Whether the glass shows the newest frame, while it is valid.
  bool showsFreshFrame();

 private:
  /// Checked and in the buffer, but not yet on the glass.
  struct Arrival {
    FrameLabel label;
    Millis validUntil;
  };

  /// What lasts through deep sleep.
  struct Retained {
    Millis now, validUntil, refreshedAt;
    Schedule schedule;
  };

  void countRestart();
  void serveConsole();
  void applySettings();
  void startOver();
  void printStatus();

  Millis nextAttempt();
  void attempt();
  void accept(const FrameLabel& label, Millis validUntil);

  const FrameLabel* newestFrame() const;
  Millis newestValidUntil() const { return arrival_ ? arrival_->validUntil : validUntil_; }
  std::optional<Picture> wanted();
  bool needsRefresh(const Picture& picture);
  void tendGlass();
  void show(const Picture& picture);
  bool refresh(const Picture& picture);
  void keepArrival();

  Millis nextEvent();
  void say(const std::string& line) { hardware_.serial.writeLine(line); }

  Hardware hardware_;
  // The one frame in RAM: first a download, then what is drawn. Taken before Wi-Fi breaks the heap up.
  std::unique_ptr<Frame> buffer_ = std::make_unique<Frame>();
  LineReader lines_;
  Timekeeper time_;
  Settings settings_;
  Console console_;
  FrameStore store_;
  Glass glass_;
  Schedule schedule_;
  std::optional<Arrival> arrival_;
  Millis validUntil_{0};  // of the kept frame; a power cut loses it
  Millis awakeUntil_{0};
  bool justSetUp_ = false;  // The next frame needn't wait for the glass's rest.
  std::optional<Outcome> lastAttempt_;
};

}  // namespace portgauge
