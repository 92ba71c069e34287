#include "runtime/lifting/lifter.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/require.hpp"
#include "body/joint_limits.hpp"

namespace fastpose {
namespace {

/// How far the limb joints are drawn to their rays. The feet always turn.
/// A frame on its own has nothing better than its keypoints. In a track, half of the gap is their jitter; and
/// smoothed frames go on to a fit that weighs their rays itself.
constexpr float kAlonePull = 1, kTrackedPull = 0.5f, kSmoothedPull = 0;

}  // namespace

Lifter::Lifter(std::shared_ptr<const LifterModel> model, const Camera& camera, float height, Vec3 up,
               float focal_sigma)
    : model_(std::move(model)),
      camera_(camera),
      given_{.up = unit(up, {}),
             .trust = norm(unit(up, {})) > 0 ? recurrent::kUpGiven : recurrent::kUpUnknown},
      focal_sigma_(focal_sigma),
      scale_(height > 0 ? height / kDefaultHeight : 1),
      size_sigma_(height > 0 ? kKnownSizeSigma : kUnknownSizeSigma),
      scratch_(model_->scratch_bytes()) {
  require(height == 0 || (height >= 0.3f && height <= 3),
          "the person's height is in metres, from 0.3 to 3; got ", height);
  require(std::isfinite(norm(up)), "up must be a direction in the camera's frame, or zeros if it is unknown");
  require(focal_sigma >= 0 && focal_sigma <= 1, "focal_sigma must be from 0 to 1, got ", focal_sigma);
}

bool Lifter::glimpse(const Keypoints& keypoints, Glimpse& glimpse) const noexcept {
  glimpse.rays = rays_of(keypoints, camera_);
  return describe(glimpse.rays, glimpse.features, glimpse.turn);
}

void Lifter::finish(const Estimate& estimate, const Glimpse& glimpse, const recurrent::Vertical& vertical,
                    float pull, Pose& pose) const noexcept {
  const Mat3 back = transpose(glimpse.turn);
  const Vec3 pelvis = midpoint(estimate.body[kLeftHip], estimate.body[kRightHip]);
  for (int point = 0; point < kPoints; ++point)
    pose.points[point] = back * (scale_ * (estimate.body[point] - pelvis));
  pose.points[kPelvis] = {};
  for (int joint = 0; joint < kJoints; ++joint) pose.sigma[joint] = scale_ * estimate.radii[joint];
  for (int point = 0; point < kPoints; ++point) pose.confidence[point] = glimpse.rays[point].confidence;
  pose.up = vertical.up;
  pose.contacts.fill(std::numeric_limits<float>::quiet_NaN());
  locate(glimpse.rays, size_sigma_, pose);
  if (const auto& extras = estimate.extras) {
    if (vertical.trust == recurrent::kUpUnknown) pose.up = back * extras->up;
    pose.contacts = extras->contacts;
    pose.root_sigma =
        root_bounds(pose.root, size_sigma_, extras->distance_share, scale_ * extras->across_metres);
    draw_to_rays(glimpse.rays, pull, pose);
  }
  enforce_hinges(pose.points);
  project(camera_, pose);
}

bool Lifter::lift(const Keypoints& keypoints, Pose& pose) noexcept {
  Glimpse seen;
  if (!glimpse(keypoints, seen)) {
    pose = missing_pose();
    return false;
  }
  finish(model_->estimate(seen.features, seen.turn, given_, nullptr, scratch_.data()), seen, given_,
         kAlonePull, pose);
  return true;
}

int Lifter::alternatives(const Keypoints& keypoints, std::span<Pose> poses,
                         std::span<float> weights) noexcept {
  Glimpse seen;
  if (!glimpse(keypoints, seen)) return 0;
  LifterModel::Alternatives others;
  const Estimate best = model_->estimate(seen.features, seen.turn, given_, &others, scratch_.data());
  for (int rank = 0; rank < others.count; ++rank) {
    const auto chosen = rank == 0 ? 0 : std::ranges::max_element(others.chances) - others.chances.begin();
    weights[rank] = std::exchange(others.chances[chosen], -1.f);
    Estimate other = best;
    for (int point = 0; point < kPoints; ++point) other.body[point] += others.offsets[chosen][point];
    finish(other, seen, given_, kAlonePull, poses[rank]);
  }
  return others.count;
}

Estimate Lifter::step(const Glimpse& glimpse, float dt, const recurrent::Vertical& vertical,
                      Memory& memory) const noexcept {
  memory.trail.advance(glimpse.rays, dt);
  const auto inputs = recurrent::encode(glimpse.features, glimpse.turn, vertical, memory.trail, 0);
  return estimate_of(model_->network()->step(inputs, dt, memory.past));
}

void Lifter::lift_next(const Frame& frame, Memory& memory) noexcept {
  const auto& [seen, vertical, dt, pose] = frame;
  finish(has_memory() ? step(seen, dt, vertical, memory)
                      : model_->estimate(seen.features, seen.turn, vertical, nullptr, scratch_.data()),
         seen, vertical, kTrackedPull, *pose);
}

void Lifter::lift_run(std::span<const Frame> frames, Index kept, Memory& memory) {
  if (!has_memory()) {
    for (const Frame& frame : frames) lift_next(frame, memory);
    return;
  }
  double ahead = 0;
  for (const Frame& frame : frames) ahead += frame.dt;
  std::vector<recurrent::Network::Frame> run;
  run.reserve(frames.size());
  recurrent::Trail trail = memory.trail;
  for (const auto& [seen, vertical, dt, pose] : frames) {
    trail.advance(seen.rays, dt);
    ahead -= dt;
    run.push_back(
        {recurrent::encode(seen.features, seen.turn, vertical, trail, static_cast<float>(ahead)), dt});
    if (std::ssize(run) == kept) memory.trail = trail;
  }
  model_->network()->run(run, kept, memory.past);
  for (std::size_t i = 0; i < run.size(); ++i)
    finish(estimate_of(run[i].reading), frames[i].glimpse, frames[i].vertical, kSmoothedPull,
           *frames[i].pose);
}

Vec3 Lifter::sense_up(const Glimpse& glimpse, float dt, Memory& memory) const noexcept {
  const Estimate::Extras extras = *step(glimpse, dt, {}, memory).extras;
  return (1 / (extras.up_radians * extras.up_radians)) * (transpose(glimpse.turn) * extras.up);
}

}  // namespace fastpose
