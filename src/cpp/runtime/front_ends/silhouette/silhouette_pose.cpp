#include "runtime/front_ends/silhouette/silhouette_pose.hpp"

#include <algorithm>

#include "base/simd.hpp"
#include "body/camera.hpp"

namespace fastpose {
namespace {

struct Limb {
  int from, to;
  float radius;     ///< Metres, clothed.
  float reach = 1;  ///< Where it ends on the way to `to`.
};

constexpr Limb kLimbs[] = {
    {kNeck, kHead, 0.09f, 0.55f},           {kPelvis, kThorax, 0.135f, 0.85f},
    {kLeftHip, kLeftShoulder, 0.08f, 0.9f}, {kRightHip, kRightShoulder, 0.08f, 0.9f},
    {kLeftShoulder, kLeftElbow, 0.055f},    {kRightShoulder, kRightElbow, 0.055f},
    {kLeftElbow, kLeftWrist, 0.042f, 1.4f}, {kRightElbow, kRightWrist, 0.042f, 1.4f},
    {kLeftHip, kLeftKnee, 0.082f},          {kRightHip, kRightKnee, 0.082f},
    {kLeftKnee, kLeftAnkle, 0.062f, 1.08f}, {kRightKnee, kRightAnkle, 0.062f, 1.08f},
};

Vec2 flat(Vec3 point) { return {point.x, point.y}; }

}  // namespace

SilhouettePose SilhouettePose::of(const Joints& points, std::span<const Vec2> pixels, const Patch& patch) {
  Body body{};
  std::ranges::copy(points, body.begin());
  const Mat3 turn = look_along(points[kPelvis]);
  SilhouettePose pose;
  for (int j = 0; j < kJoints; ++j) {
    pose.joints[j] = kDefaultHeight / stature(body) * (turn * (points[j] - points[kPelvis]));
    pose.places[j] = kPatchHeight / patch.size.y * (pixels[j] - patch.centre);
  }
  return pose;
}

void SilhouettePose::place_by_bounds() {
  constexpr float kFlesh = 0.04f;
  const auto [top, bottom] = std::ranges::minmax(joints, {}, &Vec3::y);
  Vec2 middle{0, (top.y + bottom.y + kFlesh) / 2};
  for (const Vec3 joint : joints) middle.x += joint.x / kJoints;
  const float size = kPatchHeight / Patch::kMargin / (bottom.y - top.y + 2 * kFlesh);
  for (int j = 0; j < kJoints; ++j) places[j] = size * (flat(joints[j]) - middle);
}

void SilhouettePose::grow_from_top(float factor) {
  const Vec2 top = *std::ranges::min_element(places, {}, &Vec2::y);
  for (Vec2& place : places) place = top + factor * (place - top);
}

float SilhouettePose::scale() const {
  float seen = 0, actual = 1e-6f;
  for (int j = 1; j < kJoints; ++j)
    seen += norm(places[j] - places[kPelvis]), actual += norm(flat(joints[j]));
  return seen / actual;
}

Vec2 SilhouettePose::facing() const {
  const Vec3 left =
      joints[kLeftHip] - joints[kRightHip] + 0.5f * (joints[kLeftShoulder] - joints[kRightShoulder]);
  const Vec3 forwards = unit(cross(left, {0, -1, 0}));
  return {forwards.x, forwards.z};
}

// A leg swings with its knee bent, and then leads.
Vec2 SilhouettePose::gait_phase() const {
  constexpr float kKneeMetres = 0.15f, kStepMetres = 0.5f, kFaint = 0.1f;
  const auto lead = [&](int left) { return joints[left] - joints[kMirror[left]]; };
  const Vec3 forwards = unit(cross(lead(kLeftHip), joints[kThorax]));
  const Vec2 phase{dot(lead(kLeftKnee) - midpoint(lead(kLeftHip), lead(kLeftAnkle)), forwards) / kKneeMetres,
                   dot(lead(kLeftAnkle), forwards) / kStepMetres};
  return (1 / std::sqrt(dot(phase, phase) + kFaint)) * phase;
}

bool SilhouettePose::is_upright() const {
  constexpr float kLeastMetres = 1.42f;  // From the ankles to the top of the head.
  const Vec3 length = joints[kHead] - midpoint(joints[kLeftAnkle], joints[kRightAnkle]);
  return norm(length) > kLeastMetres && -length.y > kLeastMetres / 2 &&
         std::max(places[kLeftAnkle].y, places[kRightAnkle].y) < kPatchHeight / Patch::kMargin / 2;
}

SilhouettePose SilhouettePose::mirrored() const {
  SilhouettePose image;
  for (int j = 0; j < kJoints; ++j) {
    image.joints[j] = joints[kMirror[j]], image.joints[j].x *= -1;
    image.places[j] = places[kMirror[j]], image.places[j].x *= -1;
  }
  return image;
}

SilhouettePose SilhouettePose::back_to_front() const {
  SilhouettePose twin;
  for (int j = 0; j < kJoints; ++j) {
    twin.joints[j] = joints[kMirror[j]];
    twin.joints[j].z *= -1;
    twin.places[j] = places[kMirror[j]];
  }
  return twin;
}

SilhouettePose SilhouettePose::turned(const Mat3& rotation) const {
  SilhouettePose pose = *this;
  for (Vec3& joint : pose.joints) joint = rotation * joint;
  return pose;
}

Outline::Outline(const Patch& patch) noexcept
    : cell_((SilhouettePose::kPatchHeight / kSide / patch.size.y) * patch.size) {
  for (int y = 0; y < kSide; ++y) {
    const std::uint8_t *upper = &patch.pixels[2 * y * Patch::kSide], *lower = upper + Patch::kSide;
    for (int x = 0; x < kSide; ++x)
      cover_[y][x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]) * (0.25f / 255);
  }
}

float Outline::overlap(const SilhouettePose& pose) const noexcept {
  using namespace simd;
  constexpr int kStep = kLanes<float>;
  constexpr float kMiddle = (kSide - 1) / 2.f;
  const float scale = pose.scale(), sharpness = 1 / cell_.y;
  const auto row_at = [&](float y) {
    return static_cast<int>(std::fmin(std::fmax(y * sharpness + kMiddle + 1, 0), kSide));
  };
  Floats body[kSide][kSide / kStep] = {};
  for (const Limb& limb : kLimbs) {
    const Vec2 from = pose.places[limb.from], axis = limb.reach * (pose.places[limb.to] - from);
    const Vec2 per_length = (1 / (dot(axis, axis) + 1e-6f)) * axis;
    const float outer = scale * limb.radius + cell_.y / 2;
    for (int y = row_at(from.y + std::min(axis.y, 0.f) - outer),
             end = row_at(from.y + std::max(axis.y, 0.f) + outer);
         y < end; ++y)
      for (int x = 0; x < kSide; x += kStep) {
        const Floats dx = (iota<float>() + (x - kMiddle)) * cell_.x - from.x;
        const float dy = (y - kMiddle) * cell_.y - from.y;
        const Floats t = saturate(dx * per_length.x + dy * per_length.y);
        const Floats off_x = dx - t * axis.x, off_y = dy - t * axis.y;
        Floats& cover = body[y][x / kStep];
        cover = max(sharpness * (outer - sqrt(off_x * off_x + off_y * off_y)), cover);
      }
  }
  Floats both = {}, either = {};
  for (int y = 0; y < kSide; ++y)
    for (int x = 0; x < kSide; x += kStep) {
      const Floats drawn = min(body[y][x / kStep], splat(1.f)), seen = load(&cover_[y][x]);
      both += min(drawn, seen), either += max(drawn, seen);
    }
  return sum(both) / (sum(either) + 1e-6f);
}

}  // namespace fastpose
