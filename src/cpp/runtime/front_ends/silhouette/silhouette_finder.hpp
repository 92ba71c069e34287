#pragma once

#include "kernels/vision/background_subtractor.hpp"
#include "kernels/vision/people.hpp"
#include "runtime/front_ends/silhouette/silhouette_features.hpp"

namespace fastpose {

/// From a fixed camera's frames to each person's silhouette. Large frames are first shrunk by a whole factor.
/// Only the constructor and `prime` allocate.
class SilhouetteFinder {
 public:
  SilhouetteFinder(int width, int height);

  /// As `BackgroundSubtractor`'s.
  void prime(const FrameSource& frames);
  void reset() noexcept {
    subtractor_.reset();
    last_time_ = 0;
  }
  /// Largest first. `time` is in seconds.
  std::span<const Blob> find(const Image& frame, double time) noexcept;
  /// As `BackgroundSubtractor`'s, on the last frame, which must still exist.
  Blob regather(const Blob& blob) noexcept { return subtractor_.regather(last_frame_, blob); }
  void cover(const Blob& blob) noexcept { subtractor_.cover(blob); }
  bool is_solid(const Blob& person) const noexcept { return subtractor_.is_solid(last_frame_, person); }
  bool has_relearnt() const noexcept { return subtractor_.has_relearnt(); }
  /// Stops a silhouette that holds still from joining the background.
  void keep(const Blob& person) noexcept { subtractor_.keep(person); }

  /// Where a point of the masks lies in the frame.
  Vec2 to_frame(Vec2 point) const;
  int frame_width() const { return frame_width_; }
  int frame_height() const { return frame_height_; }
  int mask_width() const { return width_; }
  int mask_height() const { return height_; }

 private:
  /// A frame at the size of the masks, valid until the next call of any method.
  Image reduce(const Image& frame) noexcept;

  int frame_width_, frame_height_, factor_, width_, height_;
  double last_time_ = 0;
  Image last_frame_;  ///< Reduced.
  Buffer<std::uint8_t> reduced_;
  BackgroundSubtractor subtractor_;
  PeopleFinder people_;
};

}  // namespace fastpose
