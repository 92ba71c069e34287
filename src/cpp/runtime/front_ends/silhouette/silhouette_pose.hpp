#pragma once

#include "body/detection.hpp"
#include "runtime/front_ends/silhouette/silhouette_features.hpp"

namespace fastpose {

/// One reading of a silhouette, laid out as a silhouette model's targets.
struct SilhouettePose {
  /// Metres from the pelvis, seen by a camera that is turned to look at the person.
  Joints joints;
  /// Where the joints lie, from the patch's centre, in a unit that makes the patch `kPatchHeight` tall.
  std::array<Vec2, kJoints> places;

  /// About that of a standing person's patch in metres, so that both halves weigh alike in a regression.
  static constexpr float kPatchHeight = 2;
  static constexpr int kFloats = 5 * kJoints;

  /// The targets for a person whose joints are at `points` in the camera's frame and `pixels` in the mask.
  static SilhouettePose of(const Joints& points, std::span<const Vec2> pixels, const Patch& patch);

  float* values() { return &joints[0].x; }
  const float* values() const { return &joints[0].x; }

  /// Sets `places` so that the joints span the patch, for models that give only `joints`.
  void place_by_bounds();
  /// Scales `places` about the highest, since a silhouette's top is its surest part.
  void grow_from_top(float factor);
  /// The size of a metre in the unit of `places`.
  float scale() const;
  /// The unit vector along which the trunk faces: to the right, and away.
  Vec2 facing() const;
  /// Turns once anticlockwise in each stride, and is reversed by exchanging the legs. It is short, and means
  /// little, when the legs are alike.
  Vec2 gait_phase() const;
  /// Whether the body is about as long as in standing, and its ankles are in the patch.
  bool is_upright() const;
  /// What the mirror image of the silhouette shows.
  SilhouettePose mirrored() const;
  /// The pose that casts the same silhouette, but faces the other way in depth.
  SilhouettePose back_to_front() const;
  /// With its joints rotated, and its places kept.
  SilhouettePose turned(const Mat3& rotation) const;
};

static_assert(sizeof(SilhouettePose) == SilhouettePose::kFloats * sizeof(float));

/// A coarse copy of a patch, to hold poses against.
class Outline {
 public:
  explicit Outline(const Patch& patch) noexcept;

  /// The intersection over the union of the silhouette and an average body in this pose.
  float overlap(const SilhouettePose& pose) const noexcept;

 private:
  static constexpr int kSide = Patch::kSide / 2;

  Vec2 cell_;  ///< In the unit of `places`.
  alignas(kAlignment) float cover_[kSide][kSide];
};

}  // namespace fastpose
