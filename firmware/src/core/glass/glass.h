#pragma once

#include "../hardware.h"
#include "../timekeeper.h"
#include "picture.h"
#include "uc8179.h"

namespace portgauge {

constexpr Millis kGlassRest = 180s;

/// Looks after the glass. It remembers, through power cuts, what the glass shows and how long it has rested.
/// Time without power can't be measured, so it counts as no rest.
class Glass {
 public:
  Glass(GlassBus& bus, Storage& storage, Timekeeper& time, Millis rest);

  const Picture& shown() const { return shown_; }
  Millis restEnds() const { return refreshedAt_ + rest_; }
  /// When even an unchanged picture must be drawn again.
  Millis dailyRefreshAt() const;

  /// Takes `refresh` as a wish: a full one comes after every five quick ones, and for the daily refresh.
  Outcome show(const Picture& picture, const Frame& frame, const Pins& pins, Refresh refresh,
               const Uc8179::RowSource& before);

  /// Stores how long the glass has rested, if it is time to.
  void checkpoint();
  Millis nextCheckpoint() const;

  /// For carrying the exact moment through deep sleep.
  Millis refreshedAt() const { return refreshedAt_; }
  void resume(Millis refreshedAt) { refreshedAt_ = refreshedAt; }

  /// Starts in a row that ended before the picture was known to be right.
  uint32_t restarts() const { return restarts_; }
  void setRestarts(uint32_t restarts);

 private:
  bool save();

  Uc8179 driver_;
  Storage& storage_;
  Timekeeper& time_;
  Millis rest_;
  Picture shown_;
  Millis refreshedAt_{0};  // negative if before power-on
  Millis storedRest_{0};
  uint32_t quickRefreshes_ = 0;
  uint32_t restarts_ = 0;
};

}  // namespace portgauge
