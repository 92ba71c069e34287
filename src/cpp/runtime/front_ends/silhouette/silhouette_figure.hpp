#pragma once

#include "body/camera.hpp"
#include "runtime/front_ends/silhouette/silhouette_reader.hpp"

namespace fastpose {

/// A person's silhouette in one frame.
struct Seen {
  Patch patch;
  Vec2 centre;   ///< Of the patch, in the frame's pixels.
  float height;  ///< Likewise.
  bool unfamiliar;

  /// The pixel at one of a `SilhouettePose`'s places.
  Vec2 pixel(Vec2 place) const { return centre + height / SilhouettePose::kPatchHeight * place; }
};

/// What is reported of a silhouette: `pose` set in the camera's frame, with a sigma from how far
/// the `belief`'s other readings lie.
Detection report_silhouette(const Seen& seen, const Readings& belief, const SilhouettePose& pose,
                            const Camera& camera) noexcept;

}  // namespace fastpose
