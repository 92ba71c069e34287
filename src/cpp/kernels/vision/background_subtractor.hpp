#pragma once

#include "kernels/vision/background_model.hpp"
#include "kernels/vision/blobs.hpp"
#include "kernels/vision/mask_filter.hpp"

namespace fastpose {

/// Finds what is not the background in the frames of a fixed camera. It allocates only when it is made.
///
/// The first frame is taken as the background. Where someone in it moves away, the outline that they leave
/// is an edge in the background and not in the frame, and is healed. While the camera or the light is
/// disturbed the mask is empty, and if that lasts, the background starts afresh.
class BackgroundSubtractor {
 public:
  BackgroundSubtractor(int width, int height);

  /// Learns the background from frames spread over the video, so that whoever is in its first frame is found
  /// there. This one allocates. All frames, here and in `apply`, have the size given and the same format.
  void prime(const FrameSource& frames);
  /// Takes the next frame as the background, as a new subtractor does.
  void reset() noexcept { started_ = false; }
  /// What has not changed for `patience` frames joins the background.
  void apply(const Image& frame, int patience) noexcept;
  /// Restarts the patience of a blob of the last frame.
  void keep(const Blob& blob) noexcept;

  /// A second look at a blob of `frame`, the last one, which takes every faint difference around it for
  /// foreground. It joins the pieces of someone who matches the background, and lets shadows in. The result
  /// lasts until the next call.
  Blob regather(const Image& frame, const Blob& blob) noexcept;
  /// Adds such a blob to the mask, so that the background does not learn it.
  void cover(const Blob& blob) noexcept;

  /// 255 where the last frame is covered, and 0 for background and shadow. Rows are padded.
  View<const std::uint8_t> mask() const { return mask_.view(); }
  /// The mask's connected parts, less specks.
  std::span<const Blob> blobs() const { return blobs_; }

  /// Whether the last frame was spoilt by a move of the camera or a change of light.
  bool disturbed() const { return disturbed_frames_ > 0; }
  /// Whether a blob of `frame`, the last one, is outlined in it on both sides, as a ghost is not.
  bool is_solid(const Image& frame, const Blob& blob) const noexcept;
  /// Whether the last frame became the background, after the camera or the light had changed for a while.
  bool has_relearnt() const noexcept;

 private:
  /// Counts of a blob's runs by what lies at their left or right ends.
  struct Side {
    int solid = 0;    ///< An edge in the frame and not in the background.
    int ghostly = 0;  ///< The reverse.
    int cut_off = 0;  ///< The border.
  };

  Side examine_side(const Image& frame, const Blob& blob, int outwards) const;
  bool heal(const Image& frame, int patience);
  bool is_ghost(const Image& frame, const Blob& blob) const;

  int width_, height_;
  bool started_ = false;
  int disturbed_frames_ = 0;
  BackgroundModel background_;
  MaskFilter filter_;
  Matrix<std::uint8_t> mask_, still_;
  BlobFinder finder_, still_finder_;
  std::span<const Blob> blobs_;
};

}  // namespace fastpose
