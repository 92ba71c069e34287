#pragma once

#include <bitset>

#include "base/random.hpp"
#include "runtime/lifting/keypoint_features.hpp"

namespace fastpose {

/// What a 2D detector might report of one person through a clip: the points of some layout, with errors that
/// flicker, that last and that are fixed in the body, and with confidences that hint at them.
class SimulatedDetector {
 public:
  enum class Kind {
    kExact,
    kUnscored,  ///< Noisy, without confidences.
    kNetwork,
    kParts,  ///< Often grossly wrong, as a model of parts is. Its confidence is the chance of being right.
  };

  SimulatedDetector(Kind kind, Random& random);

  /// Whether it misses the hips, as from close by.
  bool sees_only_the_top() const { return hidden_[kLeftHip] && hidden_[kRightHip]; }

  /// `body` is in the camera's frame, and `dt` the seconds since the last one, or 0 for the first.
  Rays detect(const Body& body, float dt, Random& random);

 private:
  /// How a point is faring, as draws of unit variance that change slowly.
  struct Luck {
    Vec2 error;
    float trouble = 0;
  };
  struct Report {
    float metres;  ///< The standard deviation of the lasting error.
    float confidence;
  };

  void choose_points(Random& random);
  void choose_offsets(float metres, Random& random);
  Report report(int point, float trouble, Random& random) const;
  void confuse_sides(Rays& rays) const;

  Kind kind_;
  std::bitset<kPoints> hidden_;
  Body offsets_{};                   ///< Where it believes each point to be, in the trunk's frame.
  float flicker_ = 0, lasting_ = 0;  ///< Metres at the body.
  float lasting_seconds_ = 1;
  float usual_confidence_ = 1;
  float candour_ = 1;     ///< How much of its doubt its confidence shows.
  float loses_face_ = 0;  ///< The trouble that it has with a face that is turned away.
  float trouble_from_ = 0, lost_from_ = 0, dropped_share_ = 0;
  std::array<Luck, kPoints> luck_{};
  std::array<float, 3> confusion_{};  ///< Of the legs, the arms and the whole body.
};

}  // namespace fastpose
