#include "runtime/front_ends/silhouette/silhouette_track.hpp"

#include <algorithm>

namespace fastpose {
namespace {

constexpr double kMemory = 1;        ///< Seconds for which a hidden person is remembered.
constexpr float kOddsMemory = 0.2f;  ///< Seconds.
/// Log odds of being a whole person, below which a silhouette is unfamiliar.
constexpr float kFamiliarOdds = 0.5f;

Stance stance_of(const Readings& readings, const SilhouetteTrack::Place& where) {
  float scale = 1e-3f;
  for (int i = 0; i < readings.count; ++i) scale += readings.weights[i] * readings.poses[i].scale();
  return {.bearing = where.centre.x,
          .log_distance = std::log(SilhouettePose::kPatchHeight / (scale * where.height))};
}

}  // namespace

void SilhouetteTrack::restart(std::int64_t number) {
  number_ = number;
  belief_.count = 0;
  heading_ = Heading();
  travel_ = {};
  witness_ = {};
}

bool SilhouetteTrack::is_active(double time) const {
  return belief_.count > 0 && std::abs(time - last_.time) < kMemory;
}

bool SilhouetteTrack::is_unfamiliar() const { return !belief_.familiar || odds_ < kFamiliarOdds; }

float SilhouetteTrack::distance_to(const Place& where) const {
  const Vec2 expected = last_.centre + Vec2{meter_.drift() * static_cast<float>(where.time - last_.time), 0};
  const float growth = (where.height - last_.height) / 2;
  return std::hypot(norm(where.centre - expected), 1.5f * growth) / std::max(where.height, last_.height);
}

SilhouettePose SilhouetteTrack::update(const Readings& readings, const Place& where) noexcept {
  const bool is_new = belief_.count == 0;
  const float elapsed = is_new ? 0 : std::max(where.time - last_.time, 1e-3);
  stance_ = stance_of(readings, where);
  if (is_new)
    meter_ = StrideMeter(stance_);
  else
    meter_.observe(stance_, elapsed);
  odds_ = is_new ? readings.odds : std::lerp(odds_, readings.odds, elapsed / (elapsed + kOddsMemory));
  travel_ = heading_.walk(meter_.stride().velocity(), elapsed);

  Readings now = readings;
  weigh_by_past(belief_, elapsed, travel_, now);
  belief_ = now;
  last_ = where;
  const SilhouettePose pose = likeliest(belief_);
  heading_.face(pose.facing(), elapsed);
  return pose;
}

}  // namespace fastpose
