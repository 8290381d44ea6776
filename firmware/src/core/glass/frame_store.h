#pragma once

#include <optional>

#include "../fetch/frame_client.h"
#include "../hardware.h"

namespace portgauge {

/// The last frame that reached the glass. Each goes into the next slot of a ring, which spreads the wear and leaves
/// the one before whole until `commit`.
class FrameStore {
 public:
  FrameStore(Flash& flash, Storage& storage);

  const std::optional<FrameLabel>& label() const { return label_; }

  void stage(const Frame& frame);
  /// Makes the staged frame the kept one.
  void commit(const FrameLabel& label);
  /// For the same pixels.
  void relabel(const FrameLabel& label);
  void forget();

  /// Whether the flash still holds the frame that the label names.
  bool intact();
  void readRow(int y, Row& row);
  /// Forgets a frame that is damaged, or that never fitted, and returns false.
  bool load(Frame& frame);

 private:
  size_t nextSlot() const;
  void save();

  Flash& flash_;
  Storage& storage_;
  std::optional<FrameLabel> label_;
  size_t slot_ = 0;
};

}  // namespace portgauge
