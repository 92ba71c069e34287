#include "runtime/lifting/recurrent/signals.hpp"

#include <cstddef>

namespace fastpose::recurrent {
namespace {

/// A side's points. All but the last are inputs too.
constexpr int kSidePoints[] = {kLeftHip,   kLeftKnee, kLeftAnkle,  kLeftShoulder, kLeftElbow,
                               kLeftWrist, kLeftHeel, kLeftBigToe, kLeftEye,      kLeftEar,
                               kNeck,      kHead,     kNose,       kSpine};
constexpr int kSeenPoints = std::size(kSidePoints) - 1;

constexpr float kOutputMetres = 0.25f;
constexpr float kLongestSeconds = 2.5f;    // More of the past or the future than this is all the same.
constexpr float kDriftSeconds = 1.f / 60;  // Over less, a drift would be mostly noise.
/// Nobody strays by this share of their size between frames this quick. The camera is shaking, and the drift
/// is then taken over this long.
constexpr float kShakenJolt = 0.2f, kQuickSeconds = 0.05f, kShakenSeconds = 0.3f;

constexpr int on_side(int side, int point) { return side ? kMirror[point] : point; }
constexpr float x_sign(int side) { return side ? -1 : 1; }

float saturated(float seconds) {
  const float counted = std::min(seconds, kLongestSeconds);
  return 2 * counted / (counted + 0.7f);
}

/// Each output adds `factor` of itself to the float at `place` in a result.
template <int kSize>
struct Wiring {
  struct Wire {
    int place = 0;
    float factor = 0;
  };
  std::array<std::array<Wire, kSize>, 2> wires{};
  std::array<int, 2> used{};

  constexpr void add(int side, std::size_t offset, int index, float factor) {
    wires[side][used[side]++] = {static_cast<int>(offset / sizeof(float)) + index, factor};
  }
  constexpr void add_vector(int side, std::size_t offset, int index, float factor) {
    for (int axis = 0; axis < 3; ++axis)
      add(side, offset, 3 * index + axis, axis == 0 ? x_sign(side) * factor : factor);
  }
};

/// Both sides give a point on the midline.
constexpr float share(int point) { return kMirror[point] == point ? 0.5f : 1; }

constexpr auto kReadingWiring = [] {
  Wiring<kOutputs> wiring;
  for (int side = 0; side < 2; ++side) {
    for (int point : kSidePoints) {
      wiring.add_vector(side, offsetof(Reading, body), on_side(side, point), kOutputMetres * share(point));
      wiring.add(side, offsetof(Reading, spreads), on_side(side, point), share(point));
    }
    wiring.add_vector(side, offsetof(Reading, up), 0, 0.25f);
    for (int part = 0; part < 2; ++part) wiring.add(side, offsetof(Reading, contacts), 2 * side + part, 2);
    wiring.add(side, offsetof(Reading, up_spread), 0, 0.5f);
    wiring.add(side, offsetof(Reading, distance_spread), 0, 0.5f);
    wiring.add(side, offsetof(Reading, across_spread), 0, 0.5f);
  }
  return wiring;
}();

constexpr auto kRivalWiring = [] {
  Wiring<kRivalOutputs> wiring;
  for (int side = 0; side < 2; ++side) {
    for (int rival = 0; rival < kRivals; ++rival)
      for (int i = 0; i < kSeenPoints; ++i)
        wiring.add_vector(side, offsetof(Rivals, offsets), rival * kPoints + on_side(side, kSidePoints[i]),
                          kOutputMetres * share(kSidePoints[i]));
    for (int pose = 0; pose <= kRivals; ++pose) wiring.add(side, offsetof(Rivals, scores), pose, 0.5f);
  }
  return wiring;
}();

template <typename Result>
using Flat = std::array<float, sizeof(Result) / sizeof(float)>;

template <typename Result, int kSize>
Result gather(const Wiring<kSize>& wiring, const Sides<kSize>& outputs) {
  Flat<Result> flat{};
  for (int side = 0; side < 2; ++side)
    for (int i = 0; i < kSize; ++i)
      flat[wiring.wires[side][i].place] += wiring.wires[side][i].factor * outputs[side][i];
  return std::bit_cast<Result>(flat);
}

template <typename Result, int kSize>
Sides<kSize> scatter(const Wiring<kSize>& wiring, const Result& result) {
  const auto flat = std::bit_cast<Flat<Result>>(result);
  Sides<kSize> outputs;
  for (int side = 0; side < 2; ++side)
    for (int i = 0; i < kSize; ++i)
      outputs[side][i] = wiring.wires[side][i].factor * flat[wiring.wires[side][i].place];
  return outputs;
}

/// The shift and the growth of the limb joints that both frames show, in units of their spread.
Vec3 movement(const Rays& before, const Rays& after) {
  const auto weight = [&](int point) { return before[point].confidence * after[point].confidence; };
  float total = 0;
  Vec2 from, to;
  for (int point : kLimbJoints) {
    total += weight(point);
    from = from + weight(point) * before[point].pixel;
    to = to + weight(point) * after[point].pixel;
  }
  if (!(total > 0)) return {};
  from = (1 / total) * from;
  to = (1 / total) * to;
  float was = 0, is = 0;
  for (int point : kLimbJoints) {
    was += weight(point) * dot(before[point].pixel - from, before[point].pixel - from);
    is += weight(point) * dot(after[point].pixel - to, after[point].pixel - to);
  }
  const float spread = std::sqrt((was + is) / (2 * total));
  if (!(spread > 1e-5f)) return {};
  return {(to.x - from.x) / spread, (to.y - from.y) / spread, (is - was) / (is + was)};
}

}  // namespace

void Trail::advance(const Rays& rays, float dt) noexcept {
  if (dt > 0) {
    const Vec3 moved = movement(last_, rays);
    const bool quick = dt < kQuickSeconds && age_ > 0;
    jolt_ += dt / (dt + kShakenSeconds) * ((quick ? norm(moved - dt * drift_) : 0) - jolt_);
    const float share = std::min(jolt_ / kShakenJolt, 1.f), shaken = share * share * share * share;
    const float span = std::max(dt, std::lerp(kDriftSeconds, kShakenSeconds, shaken));
    drift_ = (1 - dt / span) * drift_ + (1 / span) * moved;
    age_ = std::min(age_ + dt, kLongestSeconds);
  } else {
    drift_ = {};
    age_ = jolt_ = 0;
  }
  last_ = rays;
  dt_ = dt;
}

Sides<kInputs> encode(const KeypointFeatures& features, const Mat3& turn, const Vertical& vertical,
                      const Trail& trail, float ahead) noexcept {
  const Vec3 up = vertical.trust > 0 ? turn * vertical.up : Vec3{};
  const auto damped = [](float rate) { return std::clamp(0.4f * rate, -3.f, 3.f); };
  const float nearness = trail.dt() > 0 ? 0.1f / (trail.dt() + 0.04f) : 0;
  Sides<kInputs> inputs{};
  for (int side = 0; side < 2; ++side) {
    float* next = inputs[side].data();
    const auto put = [&](auto... values) { ((*next++ = values), ...); };
    for (int i = 0; i < kSeenPoints; ++i) {
      const float* point = &features[3 * on_side(side, kSidePoints[i])];
      const bool seen = point[2] > 0;
      put(x_sign(side) * point[0], point[1], seen ? 0.f : 1.f, seen ? 4 * (1 - point[2]) : 0.f);
    }
    put(6 * features.back() - 0.7f);
    put(2 * x_sign(side) * up.x, up.y + (vertical.trust > 0), 2 * up.z, 2 * vertical.trust - 1);
    put(x_sign(side) * damped(trail.drift().x), damped(trail.drift().y), damped(trail.drift().z));
    put(nearness, saturated(trail.age()), saturated(ahead), vertical.trust > 0 ? 0.f : 1.f);
  }
  return inputs;
}

Reading decode(const Sides<kOutputs>& outputs) noexcept { return gather<Reading>(kReadingWiring, outputs); }
Rivals decode(const Sides<kRivalOutputs>& outputs) noexcept { return gather<Rivals>(kRivalWiring, outputs); }

Sides<kOutputs> gradient_of(const Reading& gradient) noexcept { return scatter(kReadingWiring, gradient); }
Sides<kRivalOutputs> gradient_of(const Rivals& gradient) noexcept { return scatter(kRivalWiring, gradient); }

}  // namespace fastpose::recurrent
