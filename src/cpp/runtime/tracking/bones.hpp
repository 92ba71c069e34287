#pragma once

#include "runtime/tracking/lanes.hpp"

namespace fastpose {

/// One person's bone lengths, the same on both sides. A lifter shortens a bone whose depth it doubts, so they
/// are learnt from the frames in which each is sure and lies across the line of sight.
class Bones {
 public:
  void observe(const Pose& pose);
  /// Takes up the best estimate at once. Otherwise lengths follow it ever more slowly, and so settle.
  void catch_up() { length_ = mean_; }

  /// Gives every bone its length. The pelvis stays midway between the hips, and the thorax between the
  /// shoulders. `sight` is the unit vector from the camera to the person.
  void impose(Body& body, Vec3 sight) const;

 private:
  // Of the bone that ends at each point.
  Lanes mean_{}, weight_{}, frames_{};
  Lanes length_{};
};

}  // namespace fastpose
