#pragma once

#include <array>

#include "base/geometry.hpp"
#include "base/model_file.hpp"
#include "kernels/vision/blobs.hpp"
#include "kernels/vision/pyramid_hog.hpp"

namespace fastpose {

/// A silhouette resampled to a fixed size, with a small margin and its centroid on the middle column.
struct Patch {
  static constexpr int kSide = 64;
  static constexpr float kMargin = 1.12f;  ///< The patch's height over the silhouette's.

  Patch() = default;
  /// `blob` is not empty.
  explicit Patch(const Blob& blob) noexcept;
  Patch mirrored() const noexcept;

  Vec2 centre;  ///< In the mask's pixels.
  Vec2 size;    ///< Likewise. The width is at least half the height.
  alignas(kAlignment) std::array<std::uint8_t, kSide * kSide> pixels;
};

/// How a person moves over the floor. A silhouette cannot tell front from back, but people face the way they
/// go.
struct Travel {
  static constexpr int kFeatures = 3;

  /// The way that they go or last went: to the right and away. Its length is how sure that is, from 0 to 1.
  Vec2 heading{};
  float speed = 0;  ///< Metres a second.

  Travel mirrored() const { return {.heading = {-heading.x, heading.y}, .speed = speed}; }
  void describe(float* features) const noexcept;
};

/// How the camera sees a person. From near and above, their hips lie lower in their silhouette.
struct Vantage {
  static constexpr int kFeatures = 3;

  float dip = 0;   ///< The radians by which it looks down at them.
  float span = 0;  ///< Their patch's height over the focal length.

  void describe(float* features) const noexcept;
};

/// What a regressor sees of a silhouette: the square roots of its pyramid HOG, then how much of each cell of
/// a grid it covers, then its shape's width over its height. Some models also see the `Vantage`, and
/// then the person's `Travel`.
struct SilhouetteFeatures {
  HogOptions hog;
  int grid = 0;  ///< Cells along a side.
  bool with_travel = false;
  bool with_vantage = false;  ///< Such a model gives joints as a level camera would see them.

  /// From a model's "transformer" section.
  static SilhouetteFeatures read(const ModelFile& transformer);
  Index shape_size() const { return hog.size() + grid * grid + 1; }
  Index size() const {
    return shape_size() + with_vantage * Vantage::kFeatures + with_travel * Travel::kFeatures;
  }
  void describe(const Patch& patch, Vantage vantage, const Travel& travel, float* features) const noexcept;
};

}  // namespace fastpose
