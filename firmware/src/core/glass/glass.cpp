#include "glass.h"

#include "../record.h"

namespace portgauge {
namespace {

constexpr char kGlassKey[] = "glass";
constexpr uint32_t kMostQuickRefreshes = 5;
// An hour early, since each power cut loses the time since the last checkpoint.
constexpr Millis kLongestRest = 23h;
constexpr Millis kCheckpointInterval = 10min;
// After a power cut, so that the rest ends even if the cuts keep coming.
constexpr Millis kShortCheckpointInterval = 30s;

}  // namespace

Glass::Glass(GlassBus& bus, Storage& storage, Timekeeper& time, Millis rest)
    : driver_(bus, time), storage_(storage), time_(time), rest_(rest) {
  const Record record(storage.load(kGlassKey));
  shown_ = {static_cast<Picture::Kind>(record.number("kind", static_cast<uint32_t>(Picture::Kind::Pattern))),
            record.number("crc"), static_cast<Failure>(record.number("why", kFailureCount - 1)),
            static_cast<Rotation>(record.number("turns", 3))};
  storedRest_ = std::chrono::seconds(record.number("rested"));
  quickRefreshes_ = record.number("quick");
  restarts_ = record.number("restarts");
  if (record.empty()) {
    // A new glass has rested, unless the record is missing because nothing can be stored.
    storedRest_ = kGlassRest;
    if (!save()) storedRest_ = 0ms;
  }
  refreshedAt_ = -storedRest_;
}

Millis Glass::dailyRefreshAt() const { return refreshedAt_ + kLongestRest; }

Outcome Glass::show(const Picture& picture, const Frame& frame, const Pins& pins, Refresh refresh,
                    const Uc8179::RowSource& before) {
  const bool needsClearing = shown_.kind == Picture::Kind::Unknown || quickRefreshes_ >= kMostQuickRefreshes ||
                             time_.now() >= dailyRefreshAt();
  if (needsClearing) refresh = Refresh::Full;

  // Stored first: after a power cut from here on, the picture is not trusted and the rest starts again.
  shown_ = {};
  storedRest_ = 0ms;
  save();

  Outcome outcome = driver_.show(pins, frame, refresh, before);
  refreshedAt_ = time_.now();
  if (!outcome.ok()) return outcome;
  shown_ = picture;
  quickRefreshes_ = refresh == Refresh::Full ? 0 : quickRefreshes_ + 1;
  save();
  return outcome;
}

Millis Glass::nextCheckpoint() const {
  if (storedRest_ >= kGlassRest) return refreshedAt_ + storedRest_ + kCheckpointInterval;
  const bool interrupted = refreshedAt_ <= 0ms;
  return refreshedAt_ + (interrupted ? storedRest_ + kShortCheckpointInterval : kGlassRest);
}

void Glass::checkpoint() {
  if (time_.now() < nextCheckpoint()) return;
  storedRest_ = time_.now() - refreshedAt_;
  save();
}

void Glass::setRestarts(uint32_t restarts) {
  if (restarts == restarts_) return;
  restarts_ = restarts;
  save();
}

bool Glass::save() {
  Record record;
  record.add("kind", static_cast<uint32_t>(shown_.kind))
      .add("crc", shown_.crc)
      .add("why", static_cast<uint32_t>(shown_.why))
      .add("turns", static_cast<uint32_t>(shown_.rotation))
      .add("rested", static_cast<uint32_t>(storedRest_ / 1s))
      .add("quick", quickRefreshes_)
      .add("restarts", restarts_);
  return storage_.save(kGlassKey, record.stored());
}

}  // namespace portgauge
