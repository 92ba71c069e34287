#include "runtime/front_ends/silhouette/silhouette_figure.hpp"

namespace fastpose {
namespace {

/// Metres. The radii that hold each joint 90% of the time when all readings agree, before the gains below.
constexpr std::array<float, kJoints> kLeastSigma = {0.00f, 0.06f, 0.17f, 0.25f, 0.06f, 0.17f,
                                                    0.25f, 0.07f, 0.13f, 0.16f, 0.20f, 0.16f,
                                                    0.19f, 0.27f, 0.16f, 0.19f, 0.27f};
/// Sigma is this factor of that for someone who has never walked. It falls by these with the sureness of
/// their heading and with each metre a second up to one, and grows by the last for each unit of overlap that
/// is missing.
constexpr float kUnheadedGain = 1.5f, kHeadingGain = 0.55f, kSpeedGain = 0.2f, kMisfitGain = 2;
constexpr float kGoodOverlap = 0.8f;
constexpr float kUnfamiliarGain = 1.5f;

/// Nothing for a model that takes no travel, since these figures were not measured on one.
std::optional<std::array<float, kJoints>> sigma_of(const SilhouettePose& pose, const Readings& belief,
                                                   bool unfamiliar) {
  if (!belief.travel) return std::nullopt;
  float gain = kUnheadedGain - kHeadingGain * norm(belief.travel->heading) -
               kSpeedGain * std::min(belief.travel->speed, 1.f);
  gain *= 1 + kMisfitGain * std::max(kGoodOverlap - belief.overlap, 0.f);
  gain *= unfamiliar ? kUnfamiliarGain : 1;
  std::array<float, kJoints> sigma;
  for (int j = 0; j < kJoints; ++j) {
    float scatter = 0;
    for (int i = 0; i < belief.count; ++i) {
      const Vec3 gap = belief.poses[i].joints[j] - pose.joints[j];
      scatter += belief.first_weights[i] * dot(gap, gap);
    }
    sigma[j] = gain * std::sqrt(kLeastSigma[j] * kLeastSigma[j] + scatter);
  }
  return sigma;
}

/// The model's depths, along the rays through its places: so the 3D lands on the person under any lens.
Joints along_rays(const SilhouettePose& pose, const Keypoints& keypoints, const Camera& camera) {
  std::array<Vec3, kJoints> rays;
  for (int j = 0; j < kJoints; ++j) {
    const Vec2 ray = camera.normalize(keypoints[j].pixel);
    rays[j] = {ray.x, ray.y, 1};
  }
  const Mat3 turn = look_along(rays[kPelvis]);
  float seen = 1e-9f, actual = 0;
  for (int j = 0; j < kJoints; ++j) {
    rays[j] = turn * rays[j];
    rays[j] = (1 / std::max(rays[j].z, 0.1f)) * rays[j];
    const float angle = std::hypot(rays[j].x, rays[j].y);
    seen += angle;
    actual += std::hypot(pose.joints[j].x, pose.joints[j].y) - angle * pose.joints[j].z;
  }
  const float distance = actual / seen;
  Joints joints;
  for (int j = 0; j < kJoints; ++j)
    joints[j] = transpose(turn) * ((distance + pose.joints[j].z) * rays[j] - Vec3{0, 0, distance});
  return joints;
}

}  // namespace

Detection report_silhouette(const Seen& seen, const Readings& belief, const SilhouettePose& pose,
                            const Camera& camera) noexcept {
  Detection person{.unfamiliar = seen.unfamiliar};
  for (int j = 0; j < kJoints; ++j) {
    const bool in_patch = std::abs(pose.places[j].y) < SilhouettePose::kPatchHeight / 2;
    const float confidence = belief.overlap * (in_patch ? 1 : 0.3f);
    person.keypoints[j] = {seen.pixel(pose.places[j]), seen.unfamiliar ? Familiarity::kDoubt : confidence};
  }
  person.figure = {.joints = along_rays(pose, person.keypoints, camera),
                   .scale = Scale::kAssumed,
                   .sigma = sigma_of(pose, belief, seen.unfamiliar)};
  return person;
}

}  // namespace fastpose
