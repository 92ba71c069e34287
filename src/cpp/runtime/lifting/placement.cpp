#include "runtime/lifting/placement.hpp"

#include <algorithm>

namespace fastpose {
namespace {

constexpr float kOutlierMetres = 0.08f, kNearestMetres = 0.2f;
constexpr float kNinetyPercent = 1.645f;  // Of a normal distribution, in standard deviations.
constexpr float kAnkleAlongFoot = 0.25f;  // From the heel to the toe.

/// When a keypoint is believed over the lifter.
struct Heed {
  float least_confidence;
  float reach;  ///< The metres of a miss of which half is closed. A larger one is likelier a detector's slip.
};

constexpr Heed kJointHeed{.least_confidence = 0.4f, .reach = 0.04f};
constexpr Heed kFootHeed{.least_confidence = 0.2f, .reach = 0.1f};

/// The part of a miss across the picture that is to be closed.
Vec3 heeded(Vec2 miss, float confidence, Heed heed) {
  const float sure = std::clamp((confidence - heed.least_confidence) / 0.45f, 0.f, 1.f);
  return sure / (1 + dot(miss, miss) / (heed.reach * heed.reach)) * Vec3{miss.x, miss.y, 0};
}

}  // namespace

// Point P lies on ray r when (P + root).xy = r (P + root).z, that is when root.xy - r root.z equals
// r P.z - P.xy: a straight-line fit of the right side against r, reweighted once against outliers.
void locate(const Rays& rays, float size_sigma, Pose& pose) noexcept {
  constexpr int kCount = kLimbJoints.size();
  float weight[kCount];
  Vec2 ray[kCount], side[kCount];
  for (int i = 0; i < kCount; ++i) {
    const Vec3 point = pose.points[kLimbJoints[i]];
    weight[i] = rays[kLimbJoints[i]].confidence, ray[i] = rays[kLimbJoints[i]].pixel;
    side[i] = point.z * ray[i] - Vec2{point.x, point.y};
  }
  for (int pass = 0; pass < 2; ++pass) {
    float total = 0, variance = 0, covariance = 0, misfit = 0;
    Vec2 mean_ray, mean_side;
    for (int i = 0; i < kCount; ++i)
      total += weight[i], mean_ray = mean_ray + weight[i] * ray[i],
                          mean_side = mean_side + weight[i] * side[i];
    mean_ray = (1 / total) * mean_ray, mean_side = (1 / total) * mean_side;
    for (int i = 0; i < kCount; ++i) {
      const Vec2 offset = ray[i] - mean_ray;
      variance += weight[i] * dot(offset, offset), covariance += weight[i] * dot(offset, side[i] - mean_side);
    }
    const float depth = std::max(-covariance / variance, kNearestMetres);
    const Vec2 across = mean_side + depth * mean_ray;
    for (int i = 0; i < kCount; ++i) {
      const Vec2 miss = across - depth * ray[i] - side[i];
      misfit += weight[i] * dot(miss, miss);
      weight[i] /= 1 + dot(miss, miss) / (kOutlierMetres * kOutlierMetres);
    }
    // The size of what is seen is as unsure as the pose is, relative to its extent.
    const float extent = depth * std::sqrt(variance / total), unsure = std::sqrt(misfit / total) + 0.02f;
    const float bound = kNinetyPercent * unsure / 2;
    pose.root = {across.x, across.y, depth};
    pose.root_sigma = root_bounds(pose.root, size_sigma, bound / extent, bound);
  }
}

Vec3 root_bounds(Vec3 root, float size_sigma, float distance_share, float across_metres) noexcept {
  const float size_share = kNinetyPercent * size_sigma;
  const float shares = size_share * size_share + distance_share * distance_share;
  const auto width = [&](float x) { return std::sqrt(shares * x * x + across_metres * across_metres); };
  return {width(root.x), width(root.y), width(root.z)};
}

void draw_to_rays(const Rays& rays, float pull, Pose& pose) noexcept {
  Body& body = pose.points;
  const auto miss = [&](int point) {
    const Vec3 at = pose.root + body[point];
    return at.z * rays[point].pixel - Vec2{at.x, at.y};
  };
  Body shifts{};
  for (int point : kLimbJoints) {
    shifts[point] = pull * heeded(miss(point), rays[point].confidence, kJointHeed);
  }
  shifts[kPelvis] = midpoint(shifts[kLeftHip], shifts[kRightHip]);
  shifts[kThorax] = midpoint(shifts[kLeftShoulder], shifts[kRightShoulder]);
  shifts[kSpine] = midpoint(shifts[kPelvis], shifts[kThorax]);
  for (const int heel : {kLeftHeel, kRightHeel}) {
    const int toe = heel + 1;
    const Vec3 turn =
        heeded(miss(toe) - miss(heel), std::min(rays[heel].confidence, rays[toe].confidence), kFootHeed);
    shifts[heel] = shifts[kParent[heel]] - kAnkleAlongFoot * turn;
    shifts[toe] = shifts[heel] + turn;
  }
  for (int point = 0; point < kPoints; ++point) body[point] += shifts[point] - shifts[kPelvis];
  pose.root += shifts[kPelvis];
}

void project(const Camera& camera, Pose& pose) noexcept {
  for (int joint = 0; joint < kJoints; ++joint)
    pose.pixels[joint] = camera.project(pose.root + pose.points[joint]);
  pose.focal = camera.focal.x;
}

}  // namespace fastpose
