#pragma once

#include <array>
#include <limits>
#include <optional>

#include "base/geometry.hpp"

namespace fastpose {

/// How far a still camera looks down. One silhouette hardly says, but people stand upright, keep their height
/// as they cross the floor, and are filmed from not far above it. The camera is taken not to roll.
class Horizon {
 public:
  static constexpr int kPitches = 32;
  /// A number for each pitch that is tried.
  using ByPitch = std::array<float, kPitches>;

  struct Person {
    Vec2 head, ankles;  ///< As rays (x / z, y / z).
    bool upright;
    double time;
  };

  /// Whether someone keeps to the floor. A jump moves them up the picture as a walk would under a steep
  /// camera, but far less evenly.
  class Footing {
   public:
    bool observe(float head, float height, double time) noexcept;

   private:
    std::optional<double> time_;
    double leap_time_ = -std::numeric_limits<double>::infinity();
    float head_ = 0, quick_ = 0,
          slow_ = 0;  ///< Its last place, and two means of its speed in heights a second.
  };

  /// What is known of one person.
  struct Witness {
    ByPitch log_rise{};  ///< The mean logarithm of the camera's height over theirs.
    float count = 0;
    Vec2 ankles;  ///< Where they last counted.
    Footing footing;
  };

  /// `given` is the vertical in the camera's frame, or zero if it is to be estimated.
  explicit Horizon(Vec3 given);

  void reset() noexcept;
  /// Call it in every frame. A person counts while they are upright on the floor, and again once they have
  /// moved.
  void observe(const Person& person, Witness& witness) noexcept;
  /// The radians by which a ray points below the horizon.
  float dip(Vec2 ray) const noexcept;

 private:
  void solve() noexcept;

  Vec3 given_, up_;
  ByPitch path_misfit_, lean_misfit_, log_rise_;  ///< Sums.
  float count_ = 0;
};

}  // namespace fastpose
