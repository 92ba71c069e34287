#pragma once

#include "runtime/lifting/keypoint_features.hpp"

namespace fastpose {

/// Standard deviations of a person's size, as a share of it, when their height is and is not given.
inline constexpr float kKnownSizeSigma = 0.025f, kUnknownSizeSigma = 0.06f;

/// Sets `root` and `root_sigma` so that the pose's points lie closest to their rays. The root is NaN
/// without two distinct rays.
void locate(const Rays& rays, float size_sigma, Pose& pose) noexcept;

/// The half-widths of `root_sigma`, from those that would hold the root of a person of known size.
Vec3 root_bounds(Vec3 root, float size_sigma, float distance_share, float across_metres) noexcept;

/// Moves the joints of which the detector is sure by `pull` of the way to their rays, and less if that
/// is far. Each foot turns to point as its keypoints do.
void draw_to_rays(const Rays& rays, float pull, Pose& pose) noexcept;

/// Sets `focal`, and `pixels` from the pose's points and root.
void project(const Camera& camera, Pose& pose) noexcept;

/// Both steps, from keypoints.
inline void place(const Keypoints& keypoints, const Camera& camera, Pose& pose,
                  float size_sigma = kUnknownSizeSigma) noexcept {
  locate(rays_of(keypoints, camera), size_sigma, pose);
  project(camera, pose);
}

}  // namespace fastpose
