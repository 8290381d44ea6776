#pragma once

#include <optional>

#include "../hardware.h"

namespace portgauge {

/// When to ask next, and how asking has gone. Plain data, since it lasts through deep sleep.
class Schedule {
 public:
  /// `validFor` is what is left of the frame's validity.
  void succeeded(Millis now, std::optional<Millis> pollAfter, Millis validFor, bool onBattery);
  void failed(Millis now, Failure failure, bool onBattery);
  /// Asks at `moment`, with the back-off forgotten.
  void startOver(Millis moment);
  /// Takes `failure` as settled without having asked.
  void conclude(Failure failure);
  /// For the server to hear of, though it is no reason to ask again.
  void note(Millis now, Failure failure);

  Millis nextAttempt() const { return nextAttempt_; }
  /// Of the last attempt.
  Failure failure() const { return failure_; }
  /// Whether enough was tried since power-on to call a picture stale.
  bool conclusive() const { return conclusive_; }
  /// The last error, until it is an hour old and the server has heard of it.
  Failure lastError() const { return lastError_; }

 private:
  Millis nextAttempt_{0};
  Millis backOff_{0};
  Millis lastErrorAt_{0};
  Failure failure_ = Failure::None;
  Failure lastError_ = Failure::None;
  bool conclusive_ = false;
};

/// What the server says of a frame's validity, within bounds.
Millis clampValidity(Millis validFor);

}  // namespace portgauge
