#include "runtime/tracking/body_filter.hpp"

#include "body/joint_limits.hpp"
#include "runtime/lifting/placement.hpp"
#include "runtime/tracking/tuning.hpp"

namespace fastpose {
namespace {

template <int Axes, int Count>
void step(MotionFilter<Axes, Count>& filter, const Dynamics& dynamics,
          const std::array<float, Count>& agility, const std::array<std::array<float, Count>, Axes>& measured,
          const std::array<float, Count>& precision, float metre, float dt) {
  if (dt == 0) return filter.start(measured, precision, metre);
  filter.advance(dynamics, dt);
  filter.correct(dynamics, agility, measured, precision);
}

float precision(float jitter, float noise) { return 1 / (jitter * jitter + noise * noise); }

}  // namespace

void BodyFilter::update_points(const Pose& lifted, float noise, float dt) {
  using namespace tuning;
  const Mat3 turn = look_along(lifted.root);
  PixelLanes xy{};
  Lanes z{};
  const Lanes sigma = point_sigmas(lifted);
  for (int i = 0; i < kPoints; ++i) {
    const Vec3 point = turn * lifted.points[i];
    xy[0][i] = point.x, xy[1][i] = point.y, z[i] = point.z;
  }
  const auto precisions = [&](float jitter, float noise_gain) {
    return each_lane([&](int i) { return precision(jitter * sigma[i], noise_gain * noise); });
  };
  const Lanes agility = point_agility(1, kLimbAgility);
  step<2, kLanes>(across_, kAcross, agility, xy, precisions(kAcrossJitter, kAcrossNoiseGain), 1, dt);
  // A point that rests in the image seldom moves in depth, whatever a lifter infers from the other limbs.
  const auto &vx = across_.mean.velocity[0], &vy = across_.mean.velocity[1];
  const Lanes resting = point_agility(1, kLimbDepthAgility);
  const Lanes depth_agility =
      each_lane([&](int i) { return resting[i] + kDepthFollows * (vx[i] * vx[i] + vy[i] * vy[i]); });
  step<1, kLanes>(along_, kAlong, depth_agility, {z}, precisions(kAlongJitter, kAlongNoiseGain), 1, dt);
}

void BodyFilter::update(const Pose& lifted, bool steady, float noise, float dt) {
  using namespace tuning;
  const bool goes_on = filters_points_ && dt > 0;
  filters_points_ = goes_on || !steady;
  if (filters_points_) update_points(lifted, noise, goes_on ? dt : 0);
  const float metre = 1 / lifted.root.z, area = metre * metre;
  step<2, 1>(root_across_, kRootAcross, {area}, {{{metre * lifted.root.x}, {metre * lifted.root.y}}},
             {precision(kRootJitter, noise / 2) / area}, metre, dt);
  step<1, 1>(root_along_, kRootAlong, {area}, {{{std::log(lifted.root.z)}}},
             {precision(kDistanceJitter, noise)}, metre, dt);
}

BodyFilter BodyFilter::smoothed(const BodyFilter& next) const {
  BodyFilter result = *this;
  if (filters_points_) {
    result.across_.mean = across_.smoothed(next.across_, next.across_.mean);
    result.along_.mean = along_.smoothed(next.along_, next.along_.mean);
  }
  result.root_across_.mean = root_across_.smoothed(next.root_across_, next.root_across_.mean);
  result.root_along_.mean = root_along_.smoothed(next.root_along_, next.root_along_.mean);
  return result;
}

void BodyFilter::write(const Bones& bones, const Camera& camera, Pose& pose) const {
  const Vec3 ray{root_across_.mean.position[0][0], root_across_.mean.position[1][0], 1};
  if (filters_points_) {
    const Mat3 back = transpose(look_along(ray));
    const auto &x = across_.mean.position[0], &y = across_.mean.position[1];
    for (int i = 0; i < kPoints; ++i) pose.points[i] = back * Vec3{x[i], y[i], along_.mean.position[0][i]};
  }
  bones.impose(pose.points, unit(ray));
  enforce_hinges(pose.points);
  pose.root = std::exp(root_along_.mean.position[0][0]) * ray;
  project(camera, pose);
}

}  // namespace fastpose
