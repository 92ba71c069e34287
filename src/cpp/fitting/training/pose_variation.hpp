#pragma once

#include <functional>
#include <span>

#include "base/random.hpp"
#include "body/skeleton.hpp"

namespace fastpose {

/// The pose of `bodies[index]` (y up), mirrored or not, with proportions near an average adult's. Struck
/// `loosely`, it also has limbs from other poses, and every joint turned a little. The result is centred on
/// the pelvis, at the default height.
Body vary_pose(std::span<const Body> bodies, Index index, bool loosely, Random& random);

/// Gives some other pose, chosen with the draws of its argument.
using Donors = std::function<Body(Random&)>;

struct Variety {
  bool typical;
  bool bold;      ///< The pose may get another's upper body or leg, and be exaggerated.
  float oddness;  ///< How far proportions stray; 1 is about as far as people's do.
};

/// Like `vary_pose`, for the frames of a clip: given the same draws and donors that move smoothly, the result
/// moves smoothly. Straight limbs stay straight, hips and shoulders sit wherever a rig might have them, and
/// the legs keep their stance unless the variation is `bold`. It is not mirrored. `seconds` is the frame's
/// time.
Body vary_frame(const Body& body, const Donors& donors, const Variety& variety, float seconds,
                Random& random);

/// Rows: the person's left, up and forwards.
Mat3 trunk_frame(const Body& body);

}  // namespace fastpose
