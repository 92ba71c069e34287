#include "runtime/lifting/placement.hpp"

#include <algorithm>

namespace fastpose {
namespace {

constexpr float kOutlierMetres = 0.08f, kNearestMetres = 0.2f;
/// The miss of which only half is closed. A larger one is likelier a slip of the detector.
constexpr float kReachMetres = 0.04f;
constexpr float kNinetyPercent = 1.645f;  // Of a normal distribution, in standard deviations.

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

void draw_to_rays(const Rays& rays, Pose& pose) noexcept {
  Body& body = pose.points;
  Body shifts{};
  for (int point : kLimbJoints) {
    const Vec3 at = pose.root + body[point];
    const Vec2 miss = at.z * rays[point].pixel - Vec2{at.x, at.y};
    const float sure = std::clamp((rays[point].confidence - 0.4f) / 0.45f, 0.f, 1.f);
    const float share = sure / (1 + dot(miss, miss) / (kReachMetres * kReachMetres));
    shifts[point] = {share * miss.x, share * miss.y, 0};
  }
  shifts[kPelvis] = midpoint(shifts[kLeftHip], shifts[kRightHip]);
  shifts[kThorax] = midpoint(shifts[kLeftShoulder], shifts[kRightShoulder]);
  shifts[kSpine] = midpoint(shifts[kPelvis], shifts[kThorax]);
  for (int point = kFirstFoot; point < kFirstFoot + kFeet; ++point) shifts[point] = shifts[kParent[point]];
  for (int point = 0; point < kPoints; ++point) body[point] += shifts[point] - shifts[kPelvis];
  pose.root += shifts[kPelvis];
}

void project(const Camera& camera, Pose& pose) noexcept {
  for (int joint = 0; joint < kJoints; ++joint)
    pose.pixels[joint] = camera.project(pose.root + pose.points[joint]);
  pose.focal = camera.focal.x;
}

}  // namespace fastpose
