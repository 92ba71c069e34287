#pragma once

#include <array>

#include "base/geometry.hpp"

namespace fastpose {

/// How far a still camera looks down. One silhouette hardly says, but people stand upright, keep their height
/// as they cross the floor, and are filmed from not far above it. The camera is taken not to roll.
class Horizon {
 public:
  static constexpr int kPitches = 32;
  /// A number for each pitch that is tried.
  using ByPitch = std::array<float, kPitches>;

  /// Someone who stands or walks, as rays (x / z, y / z).
  struct Upright {
    Vec2 head, ankles;
  };

  /// What is known of one person.
  struct Witness {
    ByPitch log_rise{};  ///< The mean logarithm of the camera's height over theirs.
    float count = 0;
    Vec2 ankles;  ///< Where they last counted.
  };

  /// `given` is the vertical in the camera's frame, or zero if it is to be estimated.
  explicit Horizon(Vec3 given);

  void reset() noexcept;
  /// A person counts again only once they have moved.
  void observe(const Upright& person, Witness& witness) noexcept;
  /// The radians by which a ray points below the horizon.
  float dip(Vec2 ray) const noexcept;

 private:
  void solve() noexcept;

  Vec3 given_, up_;
  ByPitch path_misfit_, lean_misfit_, log_rise_;  ///< Sums.
  float count_ = 0;
};

}  // namespace fastpose
