#include "runtime/ground/live_body.hpp"

#include "runtime/ground/contacts.hpp"

namespace fastpose::ground {
namespace {

/// The share of the way to its input that a filter with this `memory` goes in `seconds`.
float gain(float seconds, float memory) { return seconds / (seconds + memory); }

/// Turns and bends the limb whose middle joint is in `lane` towards its end in `moved`, and returns what it
/// falls short by. A straight limb would have to bend far to give at all, so the bend changes by a few
/// degrees at most.
Vec3 reach(const Supports& body, int lane, Supports& moved) {
  const Vec3 root = body[lane - 2];
  const Vec3 upper = body[lane] - root;
  const Vec3 lower = body[lane + 2] - body[lane];
  const Vec3 wanted = moved[lane + 2] - root;
  const float lengths = norm(upper) * norm(lower) + 1e-9f;
  const auto angle = [](float cosine) { return std::acos(std::clamp(cosine, -1.f, 1.f)); };
  const float bend = angle(dot(upper, lower) / lengths);
  const float wanted_bend =
      angle((dot(wanted, wanted) - dot(upper, upper) - dot(lower, lower)) / (2 * lengths));
  const float most = kMostBendShare * std::min(bend, 1.f);
  const Vec3 bent =
      rotation_about(unit(cross(upper, lower)), std::clamp(wanted_bend - bend, -most, most)) * lower;
  const Vec3 from = unit(upper + bent), to = unit(wanted);
  moved.set(lane, root + carried(upper, from, to));
  return wanted - norm(upper + bent) * to;
}

}  // namespace

Supports LiveBody::update(const Observation& view, Vec3 camera, Vec3 up, bool travels, double time,
                          bool continues) noexcept {
  const float seconds = std::max(static_cast<float>(time - time_), 1e-3f);
  time_ = time;
  if (!continues || age_ == 0 || leaps(last_, view, seconds)) {
    start(view, camera, up);
    time_ = time;
    return view.lifted;
  }
  age_ += seconds;
  find_contacts(view, up, seconds);
  on_belt_ = sliding_ && !travels;
  find_distance(view, camera - camera_, seconds);
  const Vec3 pelvis = view.lifted.middle(kHip);
  const Supports body = view.lifted + (distance_ / norm(pelvis) - 1) * pelvis;
  find_floor(body + offsets_ + camera, view, up, seconds);
  hold(body + camera, up, seconds);
  last_ = view;
  camera_ = camera;

  Supports moved = body + offsets_;
  // The rest of the body makes up for what the planted legs cannot reach.
  Vec3 shift;
  float total = 0;
  for (int side = 0; side < 2; ++side) {
    shift += planted_[kAnkle + side] * reach(body, kKnee + side, moved);
    total += planted_[kAnkle + side];
  }
  shift = 1 / std::max(total, 0.5f) * shift;
  const Vec3 across = shift - dot(shift, unit(pelvis)) * unit(pelvis);
  shift -= (1 - 1 / norm(Vec2{1, norm(across) / kFarthestShift})) * across;
  shift_ += gain(seconds, kShiftMemory) * (shift - shift_);
  const Supports shifted = body + shift_;
  moved = body + offsets_ + (1 - Each(Paired{.ankle = 1, .heel = 1, .toe = 1})) * shift_;
  for (const int lane : {kKnee + 0, kKnee + 1, kElbow + 0, kElbow + 1}) reach(shifted, lane, moved);
  return moved;
}

void LiveBody::start(const Observation& view, Vec3 camera, Vec3 up) {
  *this = {};
  last_ = view;
  camera_ = camera;
  age_ = 1e-3f;
  miss_ = view.miss;
  distance_ = norm(view.lifted.middle(kHip));
  planted_ = chance_planted(Each{} + 0.8f, view.lifted, view, up);
  body_ = view.lifted + camera;
  floor_ = Foothold(body_, planted_, view, up).place;
}

void LiveBody::find_contacts(const Observation& view, Vec3 up, float seconds) {
  // The more the keypoints jitter about the tracked body, the more slowly they are believed.
  const Each both_seen = simd::min(view.seen, last_.seen);
  const float jitter = simd::sum(both_seen * norm(view.miss - last_.miss)) / (simd::sum(both_seen) + 0.1f);
  jitter_ += gain(seconds, std::min(age_, 1.f)) * (jitter - jitter_);
  const Supports miss_step = gain(seconds, squared(jitter_ / kJitterASecond)) *
                             simd::min(5 * both_seen, Each{} + 1) * (view.miss - miss_);
  miss_ += miss_step;
  const Supports step = view.lifted - last_.lifted + miss_step;
  velocity_ += gain(seconds, kSpeedMemory) * (1 / seconds * step - velocity_);
  pace_ += gain(seconds, std::min(age_, 0.4f)) * (velocity_.middle(kHip) - pace_);

  const Vec3 sight = unit(view.lifted.middle(kHip));
  const std::array<float, 2> weights = bearing(view, up);
  for (int side = 0; side < 2; ++side) {
    const Vec3 off = midpoint(velocity_[kAnkle + side], velocity_[kToe + side]) - drift_;
    drift_ += gain(seconds, kDriftMemory) * weights[side] * likeness(off, sight, kDriftWidth) * off;
  }
  scissor_ +=
      gain(seconds, std::min(age_, 1.f)) * (norm(velocity_[kAnkle] - velocity_[kAnkle + 1]) - scissor_);
  sliding_ = slides(sliding_ ? 1.3f * drift_ : 0.8f * drift_, scissor_, pace_, sight);

  const Each motion = kLiveMotionShare * tolerated(jitter_, kLooseningJitter) *
                      Stillness(view, pace_ - drift())(velocity_ - drift());
  const Each now = chance_planted(motion, view.lifted, view, up);
  planted_ = simd::min(now, planted_ + gain(seconds, kPlantingMemory) * (now - planted_));
  const float still = below(std::sqrt(std::max<float>(motion[kAnkle], motion[kAnkle + 1])), 1.5f);
  resting_ = std::min(still, resting_ + gain(seconds, 0.2f) * (still - resting_));
}

// Planted feet say how the distance changes. The lifted distance corrects that slowly, unless the person
// walks, or the body would no longer fit the picture.
void LiveBody::find_distance(const Observation& view, Vec3 camera_step, float seconds) {
  const Vec3 pelvis = view.lifted.middle(kHip);
  const Vec3 last_pelvis = last_.lifted.middle(kHip);
  const Vec3 sight = unit(pelvis);
  const Each weights =
      on_belt_ ? Each{}
               : planted_ * planted_ * Each(Paired{.ankle = 1, .heel = 0.5f, .toe = 0.5f, .wrist = 0.5f});
  const Supports steps = (view.lifted - pelvis) - (last_.lifted - last_pelvis) + camera_step;
  const float total = simd::sum(weights);
  constexpr float kSizeWeight = 0.1f;
  distance_ += (kSizeWeight * (norm(pelvis) - norm(last_pelvis)) - dot(steps.weighted_sum(weights), sight)) /
               (total + kSizeWeight);
  const float memory = kWalkingDistanceMemory + kRestingDistanceMemory * resting_ * ramp(total, 0.2f, 1);
  const float misfit = (distance_ / norm(pelvis) - 1) / kDistanceTolerance;
  distance_ +=
      gain(seconds, std::min(memory, 2 * age_) / (1 + squared(squared(misfit)))) * (norm(pelvis) - distance_);
  distance_ = std::clamp(distance_, 0.7f * norm(pelvis), 1.4f * norm(pelvis));
}

void LiveBody::find_floor(const Supports& body, const Observation& view, Vec3 up, float seconds) {
  const Foothold foothold(body, planted_, view, up);
  const float level = stairs_.climb(foothold, view, up, seconds, true);
  const float above = dot(foothold.place - floor_, up) - level;
  // It sinks at once, and rises fast only under a planted support, so that a jump shows.
  const float firm = level > 0 ? foothold.steps
                               : squared(foothold.firm) + kLiveLooseFooting * tolerated(above, 0.08f) + 0.02f;
  const float follows = above < 0 && level == 0 ? gain(seconds, 0.1f)
                                                : gain(firm * seconds, kLiveFloorMemory / (1 + norm(pace_)));
  floor_ = foothold.place - (level + (1 - follows) * above) * up;
}

void LiveBody::hold(const Supports& body, Vec3 up, float seconds) {
  constexpr Each kHeld = Paired{.ankle = 1, .heel = 1, .toe = 1, .wrist = 1};
  const Each grip = on_belt_ ? Each{} : kHeld * planted_ * (2 - planted_);
  offsets_ -= grip * (body - body_);
  body_ = body;
  // An offset fades slowly while it is small and holds something, and otherwise fast.
  const Each strain = dot(offsets_, offsets_) / squared(kLongestOffset);
  const Each memory = kReleaseMemory + kHoldMemory * grip * grip / (1 + strain * strain);
  offsets_ = memory / (memory + seconds) * offsets_;

  const Each height = heights(body + offsets_, up) - floor(up);
  for (int side = 0; side < 2; ++side) {
    const float sunk =
        std::max(-std::min<float>(height[kHeel + side], height[kToe + side]) - kSinkAllowed, 0.f);
    for (const int lane : {kAnkle, kHeel, kToe})
      offsets_.set(lane + side, offsets_[lane + side] + gain(seconds, 0.05f) * sunk * up);
  }
}

}  // namespace fastpose::ground
