#include "runtime/tracking/bones.hpp"

#include <algorithm>

#include "runtime/tracking/tuning.hpp"

namespace fastpose {
namespace {

constexpr float kLongestMemory = 2000;  // Frames. Keeps the sums' precision however long a track lives.
constexpr float kFirstChange = 0.07f;   // After n frames, a length changes by at most this share over n.
constexpr float kUnseenShare = 0.2f;    // What a frame counts for there, if the bone's end was not detected.
/// How much more readily a bone changes its depth than its extent in the picture, which is better known.
constexpr float kDepthGive = 2;

struct BoneLanes {
  Lanes x{}, y{}, z{};

  Vec3 operator[](int i) const { return {x[i], y[i], z[i]}; }
  void set(int i, Vec3 bone) { x[i] = bone.x, y[i] = bone.y, z[i] = bone.z; }
};

BoneLanes bones_of(const Body& body) {
  BoneLanes bones;
  for (int point = 1; point < kPoints; ++point) bones.set(point, body[point] - body[kParent[point]]);
  for (int point : {kLeftHip, kRightHip, kLeftShoulder, kRightShoulder})
    bones.set(point, 0.5f * (body[point] - body[kMirror[point]]));
  return bones;
}

float squared(float value) { return value * value; }

}  // namespace

void Bones::observe(const Pose& pose) {
  const BoneLanes bones = bones_of(pose.points);
  const Vec3 line_of_sight = unit(pose.root);
  const Lanes sigma = point_sigmas(pose);
  const Lanes length = each_lane([&](int i) { return norm(bones[i]); });
  const Lanes weight = each_lane([&](int i) {
    const float end_on = squared(dot(bones[i], line_of_sight) / (length[i] + 1e-6f));
    return 1 / squared(squared((sigma[i] + 0.02f) * (1 + tuning::kEndOnDoubt * end_on)));
  });
  const Lanes twin_length = twins(length), twin_weight = twins(weight);
  Lanes seen{};
  for (int i = 0; i < kPoints; ++i)
    seen[i] = pose.confidence[i] + pose.confidence[kMirror[i]] > 0 ? 1 : kUnseenShare;
  for (int i = 0; i < kLanes; ++i) {
    weight_[i] += weight[i] + twin_weight[i] - weight_[i] / kLongestMemory;
    mean_[i] +=
        (weight[i] * (length[i] - mean_[i]) + twin_weight[i] * (twin_length[i] - mean_[i])) / weight_[i];
    const float most = mean_[i] * kFirstChange / (frames_[i] + 1e-3f);
    length_[i] += std::min(std::max(mean_[i] - length_[i], -most), most);
    frames_[i] = std::min(frames_[i] + seen[i], kLongestMemory);
  }
}

void Bones::impose(Body& body, Vec3 sight) const {
  const Body lifted = body;
  const BoneLanes bones = bones_of(body);
  body[kPelvis] = {};
  for (int point = 1; point < kPoints; ++point) {
    const int parent = kParent[point];
    const bool in_girdle = kMirror[parent] == parent && kMirror[point] != point;
    // Aiming at the lifted joint keeps one bone's change from being passed down the limb.
    Vec3 bone = in_girdle || point >= kJoints ? bones[point] : lifted[point] - body[parent];
    const float length = norm(bone) + 1e-12f, depth = dot(bone, sight);
    const float deepening =
        kDepthGive * (length_[point] / length - 1) / (1 + kDepthGive * squared(depth / length));
    bone += std::clamp(deepening, -0.7f, 2.f) * depth * sight;
    body[point] = body[parent] + length_[point] / (norm(bone) + 1e-12f) * bone;
  }
}

}  // namespace fastpose
