#include "fitting/lifter/examples.hpp"

#include <algorithm>
#include <numbers>

#include "base/require.hpp"
#include "fitting/lifter/detector.hpp"
#include "fitting/training/draws.hpp"
#include "fitting/training/pose_variation.hpp"

namespace fastpose {
namespace {

using Kind = SimulatedDetector::Kind;

constexpr float kDegree = std::numbers::pi_v<float> / 180;
constexpr float kNearestMetres = 0.25f;

/// From a world with y up to a camera: mostly level or a little above, now and then from any side.
Mat3 random_view(Random& random) {
  const bool unusual = random.chance(0.04);
  const float elevation = unusual ? random.uniform(-40, 75) : 11 + 14 * bell(random);
  const float lean = (random.chance(0.3) ? 18 : 2.5f) * bell(random);
  const float roll = unusual && random.chance(0.5) ? random.uniform(-180, 180) : lean;
  const Mat3 upright{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
  return rotation_about({0, 0, 1}, roll * kDegree) * rotation_about({1, 0, 0}, elevation * kDegree) *
         upright * rotation_about({0, 1, 0}, random.uniform(0, 360) * kDegree);
}

Kind random_kind(Random& random) {
  const double draw = random.uniform();
  return draw < 0.12   ? Kind::kExact
         : draw < 0.38 ? Kind::kUnscored
         : draw < 0.9  ? Kind::kNetwork
                       : Kind::kParts;
}

recurrent::Vertical random_vertical(Vec3 up, Random& random) {
  if (random.chance(0.4)) return {};
  const bool given = random.chance(0.35);
  // An estimate from a few frames, or of someone who runs or lies, can be far off.
  const float degrees = given ? 1 : random.uniform(1, random.chance(0.2) ? 16 : 5);
  return {.up = small_rotation(degrees * kDegree, random) * up,
          .trust = given ? recurrent::kUpGiven : recurrent::kUpEstimated};
}

/// Sets the frames' spacing, and returns their span in seconds. Sparse frames at the ends stand for a long
/// past and future.
float choose_times(std::span<Example> frames, bool looks_ahead, Random& random) {
  constexpr float kRates[] = {60, 60, 30, 30, 30, 24, 15, 15, 10, 6};
  const Index count = std::ssize(frames);
  const float dt =
      random.chance(0.04) ? 0.004f * std::exp(random.uniform(0, 5.5)) : 1 / kRates[random.below(10)];
  const Index sparse = random.chance(0.75) ? count / 4 : 0;
  float total = 0;
  for (Index i = 0; i < count; ++i) {
    const bool far = i <= sparse || (looks_ahead && i >= count - sparse);
    frames[i].dt_before = i == 0 ? 0 : far ? std::max<float>(dt, random.uniform(0.08, 0.6)) : dt;
    frames[i].dt_after = 0;
    if (i > 0 && looks_ahead) frames[i - 1].dt_after = frames[i].dt_before;
    total += frames[i].dt_before;
  }
  return total;
}

/// One person's varied performance of a stretch of motion.
class Performance {
 public:
  // Keypoints with confidences come from pictures of people; the others may be a rig's.
  Performance(const MotionPool& pool, bool pictured, Random& random)
      : pool_(pool),
        cursor_(pool.pick(random)),
        variety_{
            .typical = random.chance(pictured ? 0.95 : 0.5),
            .bold = random.chance(0.55),
            .oddness = static_cast<float>(pictured ? random.uniform(0.6, 1.3) : random.uniform(0.7, 1.9))},
        corrected_(pictured || random.chance(variety_.typical ? 0.85 : 0.2)),
        pace_(std::exp(0.25f * bell(random) - 0.1f)),
        seed_(random.bits()) {}

  MotionPool::Moment at(float seconds) const {
    const auto [captured, contacts] = pool_.at(cursor_, pace_ * seconds, corrected_);
    const Donors donors = [&](Random& draws) {
      return pool_.at(pool_.pick(draws), pace_ * seconds, corrected_).body;
    };
    Random same_draws(seed_);
    MotionPool::Moment moment{vary_frame(captured, donors, variety_, seconds, same_draws), contacts};
    // The feet stay where they were, whatever the legs' new lengths.
    const auto ankles = [](const Body& body) { return midpoint(body[kLeftAnkle], body[kRightAnkle]); };
    const Vec3 shift = scale_ * ankles(captured) - ankles(moment.body);
    for (Vec3& point : moment.body) point += shift;
    const float lowest = std::ranges::min(std::span(moment.body).subspan(kLeftHeel, 4), {}, &Vec3::y).y;
    for (int i = 0; i < 4; ++i)
      moment.contacts[i] *= std::clamp(2 - (moment.body[kLeftHeel + i].y - lowest) / 0.15f, 0.f, 1.f);
    return moment;
  }

 private:
  const MotionPool& pool_;
  MotionPool::Cursor cursor_;
  Variety variety_;
  bool corrected_;
  float pace_;
  std::uint64_t seed_;
  float scale_ = kDefaultHeight / stature(pool_.at(cursor_, 0, corrected_).body);
};

/// Moves the frames' bodies from the world to a camera that keeps them all in front of it.
void film(std::span<Example> frames, const Mat3& view, bool close, Random& random) {
  const Body& middle = frames[frames.size() / 2].body;
  const Vec3 start = middle[kPelvis], target = close ? middle[kThorax] : start;
  const float following = random.chance(0.25) ? std::min(random.uniform(0.6, 1.4), 1.) : 0;
  const float shake = random.chance(0.08) ? random.uniform(0, 0.04) : 0;
  const double nearness =
      random.chance(0.9) ? random.uniform(1 / 9., 1 / 2.) : random.uniform(1 / 60., 1 / 1.3);
  float distance = close && random.chance(0.7) ? random.uniform(0.6, 2) : 1 / nearness;
  for (Example& frame : frames) {
    const Vec3 travelled = frame.body[kPelvis] - start;
    const Vec3 aim = target + following * Vec3{travelled.x, 0, travelled.z};
    const Vec3 jolt{shake * bell(random), shake * bell(random), 0};
    for (Vec3& point : frame.body) {
      point = view * (point - aim) + jolt;
      distance = std::max(distance, kNearestMetres + 0.6f * std::hypot(point.x, point.y) * !close - point.z);
    }
  }
  for (Example& frame : frames)
    for (Vec3& point : frame.body) point.z += distance;
}

bool try_take(const MotionPool& pool, Random& random, std::span<Example> frames) {
  const Kind kind = random_kind(random);
  SimulatedDetector detector(kind, random);
  const Performance performance(pool, kind >= Kind::kNetwork, random);
  const bool looks_ahead = random.chance(0.5);
  float ahead = choose_times(frames, looks_ahead, random), time = -ahead / 2;
  for (Example& frame : frames) {
    const auto [body, contacts] = performance.at(time += frame.dt_before);
    frame.body = body;
    frame.contacts = contacts;
  }
  const Mat3 view = random_view(random);
  film(frames, view, detector.sees_only_the_top(), random);
  const Vec3 up = view * Vec3{0, 1, 0};
  const recurrent::Vertical told = random_vertical(up, random);
  recurrent::Trail trail;
  for (Example& frame : frames) {
    frame.rays = detector.detect(frame.body, frame.dt_before, random);
    if (!describe(frame.rays, frame.features, frame.turn)) return false;
    trail.advance(frame.rays, frame.dt_before);
    ahead -= frame.dt_before;
    frame.inputs = encode(frame.features, frame.turn, told, trail, frame.dt_after > 0 ? ahead : 0);
    frame.told_up = told.trust > 0;
    frame.up = frame.turn * up;
    frame.root = frame.body[kPelvis];
    for (Vec3& point : frame.body) point = frame.turn * (point - frame.root);
    if (!std::isfinite(stature(frame.body))) return false;
  }
  return true;
}

}  // namespace

void draw_take(const MotionPool& pool, Random& random, std::span<Example> frames) {
  for (int tries = 1; !try_take(pool, random, frames); ++tries)
    require(tries < 100, "the poses have no limbs to see");
}

}  // namespace fastpose
