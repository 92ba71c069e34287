#include "runtime/front_ends/silhouette/belief.hpp"

#include <algorithm>
#include <numbers>

#include "base/simd.hpp"

namespace fastpose {
namespace {

// Root mean squares over the joints, in metres and metres a second.
constexpr float kReadingNoise = 0.03f;
constexpr float kLimbSpeed = 0.4f;
constexpr float kBlendWidth = 0.08f;
constexpr float kJump = 1e-9f;  ///< The chance that the last frame's readings were all wrong.
/// The log odds, gained each second, that someone who walks faces forwards rather than sideways.
constexpr float kHeadingWeight = 50;
/// The same that someone who has never walked faces the camera, as most who stay before one do.
constexpr float kCameraWeight = 6;
/// How firmly a walker's legs take turns. Poses alone would let the same leg lead in every step.
constexpr float kGaitWeight = 8, kStridesASecond = 0.9f;
constexpr float kFullGaitSpeed = 0.6f;  ///< Metres a second.
constexpr float kLongestSpan = 0.2f;    ///< Seconds that one frame can count for.
/// Frames closer than this many seconds repeat each other's evidence.
constexpr float kFreshEvidence = 0.03f;

using Weights = std::array<float, Readings::kMost>;

/// The mean squared distance between two poses' joints.
float separation(const SilhouettePose& a, const SilhouettePose& b) {
  constexpr int kStep = simd::kLanes<float>;
  simd::Floats total = {};
  for (int i = 0; i < 3 * (kJoints - 1); i += kStep) {  // The pelvis is always at 0.
    const simd::Floats difference = simd::load(a.values() + 3 + i) - simd::load(b.values() + 3 + i);
    total += difference * difference;
  }
  return simd::sum(total) / kJoints;
}

/// Each reading's weight, lessened by how far it is from `pose`. The kernel has heavy tails.
Weights near(const Readings& readings, const SilhouettePose& pose, float width) {
  Weights weights{};
  for (int i = 0; i < readings.count; ++i) weights[i] = separation(readings.poses[i], pose);
  for (int i = 0; i < readings.count; ++i) {
    const float falloff = 1 / (1 + weights[i] * (1 / (8 * width * width)));
    const float squared = falloff * falloff;
    weights[i] = readings.weights[i] * squared * squared;
  }
  return weights;
}

float total_of(const Weights& weights) {
  simd::Floats total = {};
  for (int i = 0; i < Readings::kMost; i += simd::kLanes<float>) total += simd::load(&weights[i]);
  return simd::sum(total);
}

/// The weights of the `earlier` readings, each times the chance that it leads to a later one.
class Transition {
 public:
  Transition(const Readings& earlier, float elapsed, const Readings& later)
      : earlier_(earlier), later_(later), width_(kReadingNoise + kLimbSpeed * elapsed) {
    const float speed = later.travel ? later.travel->speed : 0;
    const float turn = 2 * std::numbers::pi_v<float> * kStridesASecond * elapsed;
    const float firmness = kGaitWeight * std::min(speed / kFullGaitSpeed, 1.f) / (1 + turn * turn);
    advance_ = firmness * Vec2{std::cos(turn), std::sin(turn)};
  }

  Weights to(int reading) const {
    Weights weights = near(earlier_, later_.poses[reading], width_);
    const Vec2 phase = later_.phases[reading];
    const Vec2 before{dot(phase, advance_), phase.y * advance_.x - phase.x * advance_.y};
    Weights agreement{};
    for (int i = 0; i < earlier_.count; ++i) agreement[i] = dot(earlier_.phases[i], before) - norm(advance_);
    for (int i = 0; i < Readings::kMost; i += simd::kLanes<float>)
      simd::store(&weights[i], simd::load(&weights[i]) * simd::exp(simd::load(&agreement[i])));
    return weights;
  }

 private:
  const Readings &earlier_, &later_;
  float width_;
  Vec2 advance_;  ///< The turn of the phase that is expected, at a length of how firmly.
};

void adopt(const Weights& weights, Readings& readings) {
  const float total = total_of(weights);
  for (int i = 0; i < readings.count; ++i) readings.weights[i] = weights[i] / total;
}

}  // namespace

void weigh_by_past(const Readings& past, float elapsed, const Travel& travel, Readings& now) noexcept {
  const float span = past.count ? std::min(elapsed, kLongestSpan) : kLongestSpan;
  const float unheaded = now.travel ? 1 - norm(travel.heading) : 0;
  const Vec2 pull = span * (kHeadingWeight * std::min(travel.speed, 1.f) * travel.heading +
                            Vec2{0, -kCameraWeight * unheaded});
  const float freshness = past.count ? std::min(elapsed / kFreshEvidence, 1.f) : 1;
  const Transition transition(past, elapsed, now);
  Weights weights{};
  for (int i = 0; i < now.count; ++i) {
    const float prior = past.count ? total_of(transition.to(i)) + kJump : 1;
    weights[i] = std::pow(now.weights[i], freshness) * prior * std::exp(dot(pull, now.poses[i].facing()));
  }
  adopt(weights, now);
}

// Each future reading shares its weight among the present ones from which it may have come.
void weigh_by_future(const Readings& future, float elapsed, Readings& now) noexcept {
  const Transition transition(now, elapsed, future);
  Weights weights{};
  for (int k = 0; k < future.count; ++k) {
    const Weights origins = transition.to(k);
    const float scale = future.weights[k] / (total_of(origins) + kJump);
    for (int i = 0; i < now.count; ++i) weights[i] += scale * (origins[i] + kJump * now.weights[i]);
  }
  adopt(weights, now);
}

SilhouettePose likeliest(const Readings& belief) noexcept {
  Weights best{};
  for (int i = 0; i < belief.count; ++i) {
    const Weights around = near(belief, belief.poses[i], kBlendWidth);
    if (total_of(around) > total_of(best)) best = around;
  }
  SilhouettePose mean{};
  for (int i = 0; i < belief.count; ++i) {
    const float share = best[i] / total_of(best);
    for (int k = 0; k < SilhouettePose::kFloats; ++k) mean.values()[k] += share * belief.poses[i].values()[k];
  }
  return mean;
}

}  // namespace fastpose
