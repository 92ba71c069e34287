// What the recurrent lifter takes and gives. Each comes as two sides: the left half of the person, and the
// left half of their mirror image. A mirror then only exchanges the sides.
#pragma once

#include "runtime/lifting/keypoint_features.hpp"

namespace fastpose::recurrent {

template <int kSize>
struct alignas(64) Sides : std::array<std::array<float, kSize>, 2> {};

inline constexpr int kInputs = 64, kOutputs = 64, kRivalOutputs = 128;
inline constexpr int kRivals = 3;

/// How far the vertical that a lifter is told can be trusted.
inline constexpr float kUpUnknown = 0, kUpEstimated = 0.5f, kUpGiven = 1;

/// The direction against gravity, in the camera's frame.
struct Vertical {
  Vec3 up;
  float trust = kUpUnknown;
};

/// What the features leave out: how a person has moved through the image up to their latest frame.
class Trail {
 public:
  /// `dt` is the seconds since their last frame, or 0 if this is the first.
  void advance(const Rays& rays, float dt) noexcept;

  float dt() const { return dt_; }
  float age() const { return age_; }
  /// Their speed across the image and their rate of growth, in their own size a second.
  Vec3 drift() const { return drift_; }

 private:
  Rays last_{};
  Vec3 drift_;
  float dt_ = 0, age_ = 0;
  float jolt_ = 0;  ///< How far they have lately strayed from their drift in a frame, in their own size.
};

/// `turn` comes with the features. `ahead` is how many seconds of later frames the network will see.
Sides<kInputs> encode(const KeypointFeatures& features, const Mat3& turn, const Vertical& vertical,
                      const Trail& trail, float ahead) noexcept;

/// The network's answer, in the turned camera's frame and at the default height. A spread is the logarithm
/// of a bound that holds 90% of the time, over kUsualSpread.
struct Reading {
  Body body{};  ///< Without the pelvis and the thorax, which are midpoints.
  std::array<float, kPoints> spreads{};
  Vec3 up;
  float up_spread = 0;              ///< Radians.
  std::array<float, 4> contacts{};  ///< Log odds.
  float distance_spread = 0;        ///< Of the root that `locate` finds, as a share of its distance.
  float across_spread = 0;          ///< Likewise, in metres along an axis of the image.
};

inline constexpr float kUsualSpread = 0.1f;
inline float bound(float spread) { return kUsualSpread * std::exp(std::clamp(spread, -5.f, 4.f)); }

/// Other poses that fit one frame, as offsets from the reading's.
struct Rivals {
  std::array<Body, kRivals> offsets{};
  std::array<float, 1 + kRivals> scores{};  ///< Log chances of being the closest; the reading's is first.
};

Reading decode(const Sides<kOutputs>& outputs) noexcept;
Rivals decode(const Sides<kRivalOutputs>& outputs) noexcept;

/// Decoding is linear, and these are its transposes: they carry a gradient back to the outputs.
Sides<kOutputs> gradient_of(const Reading& gradient) noexcept;
Sides<kRivalOutputs> gradient_of(const Rivals& gradient) noexcept;

}  // namespace fastpose::recurrent
