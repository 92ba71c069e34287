#include "runtime/front_ends/silhouette/horizon.hpp"

#include <algorithm>
#include <numbers>

#include "base/softmax.hpp"

namespace fastpose {
namespace {

constexpr float kDegree = std::numbers::pi_v<float> / 180;
/// The pitches that are tried, downwards.
constexpr float kLeastPitch = -12 * kDegree, kPitchStep = 2 * kDegree;
/// A person counts again after moving by this share of their height.
constexpr float kStep = 0.12f;
/// A head leaps if its mean speeds over these seconds differ by this many heights a second.
constexpr float kQuickSeconds = 0.1f, kSlowSeconds = 0.5f, kLeapSpeed = 0.2f;
constexpr float kCalmSeconds = 1;  ///< After that, until they count again.
/// Errors last, so no number of sightings is worth more than this many that are independent.
constexpr float kMostSightings = 20;
/// Standard deviations of a sighting: of its size, as a share, and of its lean.
constexpr float kSizeSigma = 0.05f, kLeanSigma = 8 * kDegree;
/// The logarithm of a camera's height over a person's.
constexpr float kUsualLogRise = 0.05f, kLogRiseSigma = 0.45f;

float pitch_at(int index) { return kLeastPitch + kPitchStep * static_cast<float>(index); }
Vec3 up_at(float pitch) { return {0, -std::cos(pitch), -std::sin(pitch)}; }
float squared(float value) { return value * value; }
/// The negative logarithm of a density with heavy tails.
float misfit(float deviations) { return 2 * std::log1p(squared(deviations) / 4); }

/// Most cameras are about level, and the rest look down.
float log_prior(float pitch) {
  const auto bell = [&](float mean, float sigma) {
    return std::exp(-squared((pitch / kDegree - mean) / sigma) / 2) / sigma;
  };
  return std::log(0.7f * bell(3, 5) + 0.3f * bell(18, 15));
}

/// The tangent of a ray's angle below the horizon.
float slope(Vec3 ray, Vec3 up) { return -dot(ray, up) / norm(cross(ray, up)); }

}  // namespace

Horizon::Horizon(Vec3 given) : given_(unit(given, {})) { reset(); }

void Horizon::reset() noexcept {
  path_misfit_ = lean_misfit_ = log_rise_ = {};
  count_ = 0;
  solve();
}

bool Horizon::Footing::observe(float head, float height, double time) noexcept {
  const auto elapsed = static_cast<float>(std::max(time - time_.value_or(time), 1e-3));
  const float speed = time_ ? (head - head_) / (height * elapsed) : 0;
  quick_ += elapsed / (elapsed + kQuickSeconds) * (speed - quick_);
  slow_ += elapsed / (elapsed + kSlowSeconds) * (speed - slow_);
  if (std::abs(quick_ - slow_) > kLeapSpeed) leap_time_ = time;
  head_ = head;
  time_ = time;
  return time - leap_time_ > kCalmSeconds;
}

void Horizon::observe(const Person& person, Witness& witness) noexcept {
  const float height = norm(person.head - person.ankles);
  if (!(height > 1e-3f) || !witness.footing.observe(person.head.y, height, person.time) || !person.upright)
    return;
  if (witness.count > 0 && norm(person.ankles - witness.ankles) < kStep * height) return;
  const Vec3 head{person.head.x, person.head.y, 1}, ankles{person.ankles.x, person.ankles.y, 1};
  const Vec3 across = unit(cross(head, ankles));
  const float known = witness.count++;
  for (int i = 0; i < kPitches; ++i) {
    const Vec3 up = up_at(pitch_at(i));
    const float below = slope(ankles, up), extent = std::max(below - slope(head, up), 1e-3f);
    const float log_rise = std::log(std::max(below / extent, 0.02f));
    const float change = log_rise - witness.log_rise[i];
    path_misfit_[i] += known / witness.count * misfit(change / kSizeSigma);
    lean_misfit_[i] += misfit(dot(up, across) / kLeanSigma);
    log_rise_[i] += log_rise;
    witness.log_rise[i] += change / witness.count;
  }
  witness.ankles = person.ankles;
  ++count_;
  solve();
}

void Horizon::solve() noexcept {
  const float worth = kMostSightings / (kMostSightings + count_);
  ByPitch scores, chances;
  for (int i = 0; i < kPitches; ++i) {
    scores[i] = log_prior(pitch_at(i)) - worth * (path_misfit_[i] + lean_misfit_[i]);
    if (count_ > 0) scores[i] -= misfit((log_rise_[i] / count_ - kUsualLogRise) / kLogRiseSigma);
  }
  softmax(scores, chances.data());
  // The median. The few steep cameras would drag a mean down for all the level ones.
  float pitch = kLeastPitch - kPitchStep / 2;
  for (float left = 0.5f; const float chance : chances) {
    pitch += kPitchStep * std::clamp(left / (chance + 1e-12f), 0.f, 1.f);
    left -= chance;
  }
  up_ = norm(given_) > 0 ? given_ : up_at(pitch);
}

float Horizon::dip(Vec2 ray) const noexcept { return std::atan(slope({ray.x, ray.y, 1}, up_)); }

}  // namespace fastpose
