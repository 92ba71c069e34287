#include "fitting/training/pose_variation.hpp"

#include <algorithm>

#include "fitting/training/draws.hpp"

namespace fastpose {
namespace {

/// Each point from its parent.
using Bones = Body;
using Points = std::span<const int>;

constexpr int kArms[2][2] = {{kLeftElbow, kLeftWrist}, {kRightElbow, kRightWrist}};
constexpr int kLegs[2][4] = {{kLeftKnee, kLeftAnkle, kLeftHeel, kLeftBigToe},
                             {kRightKnee, kRightAnkle, kRightHeel, kRightBigToe}};
constexpr int kSkull[] = {kNeck, kHead, kNose, kLeftEye, kRightEye, kLeftEar, kRightEar};
constexpr int kUpperBody[] = {kSpine,     kThorax,     kLeftShoulder, kRightShoulder, kLeftElbow,
                              kLeftWrist, kRightElbow, kRightWrist,   kNeck,          kHead,
                              kNose,      kLeftEye,    kRightEye,     kLeftEar,       kRightEar};

/// At the default height.
Bones bones_of(const Body& body, bool mirror) {
  const float scale = kDefaultHeight / stature(body);
  Bones bones;
  for (int point = 0; point < kPoints; ++point) {
    const Vec3 bone = scale * (body[point] - body[kParent[point]]);
    bones[mirror ? kMirror[point] : point] = {mirror ? -bone.x : bone.x, bone.y, bone.z};
  }
  return bones;
}

Bones any_bones(const Donors& donors, Random& random) {
  const bool mirror = random.chance(0.5);
  return bones_of(donors(random), mirror);
}

/// Rows: left, up, forwards.
Mat3 frame(Vec3 left, Vec3 up) {
  const Vec3 y = unit(up), z = unit(cross(left, y));
  return {cross(y, z), y, z};
}
Mat3 chest_frame(const Bones& bones) { return frame(bones[kLeftShoulder], bones[kSpine] + bones[kThorax]); }
Mat3 hip_frame(const Bones& bones) { return frame(bones[kLeftHip], bones[kSpine]); }

Mat3 heading_frame(const Bones& bones) { return frame(bones[kLeftHip] + bones[kLeftShoulder], {0, 1, 0}); }

void turn(Bones& bones, Points points, const Mat3& rotation) {
  for (int point : points) bones[point] = rotation * bones[point];
}

void borrow(Bones& bones, Points points, const Bones& donor, Mat3 (*frame_of)(const Bones&)) {
  const Mat3 rotation = transpose(frame_of(bones)) * frame_of(donor);
  for (int point : points) bones[point] = (norm(bones[point])) * unit(rotation * donor[point]);
}

void borrow_limbs(Bones& bones, const Donors& donors, bool legs, Random& random) {
  if (random.chance(0.15)) {
    const Bones other = any_bones(donors, random);
    for (const auto& arm : kArms) borrow(bones, arm, other, chest_frame);
  }
  const Index side = random.below(2);
  if (random.chance(0.1)) borrow(bones, kArms[side], any_bones(donors, random), chest_frame);
  if (legs && random.chance(0.1)) borrow(bones, kLegs[side], any_bones(donors, random), hip_frame);
}

float flexion(const Bones& bones, Points limb) {
  return std::atan2(norm(cross(bones[limb[0]], bones[limb[1]])), dot(bones[limb[0]], bones[limb[1]]));
}

/// Knees and elbows are hinges: they open or close, and never pass straight. A straight one hardly moves.
void bend(Bones& bones, Points limb, float radians) {
  const float angle = flexion(bones, limb);
  const float wanted = std::clamp(angle + radians * std::min(angle / 0.6f, 1.f), 0.f, 2.7f);
  turn(bones, limb.subspan(1), rotation_about(unit(cross(bones[limb[0]], bones[limb[1]])), wanted - angle));
}

/// Captured motion is mostly mild. Leaning each part away from where another pose has it leads further out.
void embolden(Bones& bones, const Donors& donors, Random& random) {
  if (random.chance(0.35)) borrow(bones, kUpperBody, any_bones(donors, random), heading_frame);
  if (random.chance(0.3)) return;
  const Bones other = any_bones(donors, random);
  const Mat3 rotation = transpose(heading_frame(bones)) * heading_frame(other);
  const float amount = 0.55f * random.uniform();
  const auto lean = [&](Vec3 own, Vec3 theirs) {
    const Vec3 axis = cross(unit(own), unit(unit(own) - amount * unit(rotation * theirs)));
    return rotation_about(unit(axis), std::asin(std::min(norm(axis), 1.f)));
  };
  for (const Points limb : {Points(kArms[0]), Points(kArms[1]), Points(kLegs[0]), Points(kLegs[1])}) {
    turn(bones, limb, lean(bones[limb[0]], other[limb[0]]));
    bend(bones, limb, amount * (flexion(bones, limb) - flexion(other, limb)));
  }
  const Mat3 stoop = lean(bones[kSpine] + bones[kThorax], other[kSpine] + other[kThorax]);
  turn(bones, Points(kUpperBody).first(4), stoop);
  turn(bones, kSkull, stoop);
}

/// `legs` scales how much they are loosened.
void loosen_joints(Bones& bones, float legs, Random& random) {
  const float amount = 0.18f * random.uniform();
  for (const Points arm : kArms) {
    turn(bones, arm, small_rotation(1.3f * amount, random));
    bend(bones, arm, 1.3f * amount * bell(random));
  }
  for (const Points leg : kLegs) {
    turn(bones, leg, small_rotation(0.7f * legs * amount, random));
    bend(bones, leg, legs * amount * bell(random));
    turn(bones, leg.subspan(2), small_rotation(0.15f * legs, random));
  }
  turn(bones, kSkull, small_rotation(0.1f, random));
  turn(bones, Points(kSkull).subspan(1), small_rotation(0.15f, random));
  turn(bones, kUpperBody, small_rotation(0.4f * amount, random));
}

/// Each part strays slowly from the captured motion, so that a clip cannot be learnt by heart.
void wander(Bones& bones, bool legs, float seconds, Random& random) {
  const float amount = 0.18f * random.uniform();
  const float phase = seconds * random.uniform(0.5, 4), cosine = std::cos(phase), sine = std::sin(phase);
  const auto stray = [&](Points points, float radians) {
    turn(bones, points, small_rotation(radians * cosine, random) * small_rotation(radians * sine, random));
  };
  const auto flex = [&](Points limb, float radians) {
    const float first = bell(random), second = bell(random);
    bend(bones, limb, radians * (cosine * first + sine * second));
  };
  for (const Points arm : kArms) {
    stray(arm, amount);
    flex(arm, 1.3f * amount);
  }
  for (const Points leg : kLegs) {
    if (!legs) break;
    stray(leg, 0.4f * amount);
    flex(leg, 0.6f * amount);
  }
  stray(kUpperBody, 0.35f * amount);
  stray(Points(kSkull).subspan(1), 0.7f * amount);
}

/// People hold both arms, or both legs, a little wider or further forwards than others do.
void give_habits(Bones& bones, Random& random) {
  const auto turn_both = [&](Points left, Points right, const Mat3& axes, Vec3 radians) {
    for (const float sign : {1.f, -1.f}) {
      const Vec3 own = transpose(axes) * Vec3{radians.x, sign * radians.y, sign * radians.z};
      turn(bones, sign > 0 ? left : right, rotation_about(unit(own), norm(own)));
    }
  };
  turn_both(kArms[0], kArms[1], chest_frame(bones),
            {0.07f * bell(random), 0.12f * bell(random), 0.07f * bell(random)});
  turn_both(kLegs[0], kLegs[1], hip_frame(bones),
            {0.015f * bell(random), 0.08f * bell(random), 0.02f * bell(random)});
}

/// Metres at the default height. Rigs stray far from these: CMU's forearms are a quarter shorter.
void make_typical(Bones& bones, Random& random) {
  const float trunk = 1 + 0.05f * bell(random);
  const std::pair<int, float> lengths[] = {
      {kLeftHip, 0.1f},         {kLeftKnee, 0.405f},     {kLeftAnkle, 0.4f},   {kSpine, 0.26f * trunk},
      {kThorax, 0.26f * trunk}, {kLeftShoulder, 0.183f}, {kLeftElbow, 0.295f}, {kLeftWrist, 0.248f}};
  for (const auto& [left, length] : lengths)
    for (int point : {left, kMirror[left]}) bones[point] = length * unit(bones[point]);
}

/// People differ, and rigs and detectors disagree on where the hips, the shoulders and the neck are.
void reshape(Bones& bones, float amount, Random& random) {
  const auto stretch = [&](int point, float spread) {
    const float factor = std::exp(amount * spread * bell(random));
    bones[point] = factor * bones[point];
    if (kMirror[point] != point) bones[kMirror[point]] = factor * bones[kMirror[point]];
  };
  for (int point : {kLeftElbow, kLeftWrist, kLeftKnee, kLeftAnkle, kSpine, kThorax}) stretch(point, 0.05f);
  for (int point : {kLeftHip, kLeftHeel, kLeftBigToe, kHead, kNose, kLeftEye, kLeftEar})
    stretch(point, 0.12f);
  stretch(kLeftShoulder, 0.08f), stretch(kNeck, 0.2f);
}

/// Moves the hips and the shoulders within the body, and leaves the knees, the elbows and the head in place.
void rehang(Bones& bones, float amount, Random& random) {
  const Mat3 hips = transpose(hip_frame(bones)), chest = transpose(chest_frame(bones));
  const float width = norm(bones[kLeftHip]);
  const float wider = std::clamp(width * std::exp(0.15f * amount * bell(random)), 0.06f, 0.15f) - width;
  const Vec3 hip_shift = amount * (hips * Vec3{0, 0.018f * bell(random), 0.014f * bell(random)});
  const Vec3 shoulder_shift = amount * (chest * Vec3{0, 0.012f * bell(random), 0.018f * bell(random)});
  const Vec3 head_shift = chest * Vec3{0, 0.01f * bell(random), 0.02f * bell(random)};
  const float inwards = random.uniform();
  for (const Points leg : kLegs) {
    const Vec3 outwards = wider * unit(bones[kParent[leg[0]]]);
    bones[kParent[leg[0]]] += outwards;
    bones[leg[0]] -= hip_shift + 0.5f * inwards * outwards;
    bones[leg[1]] -= 0.5f * inwards * outwards;
  }
  for (const Points arm : kArms) bones[arm[0]] -= 0.5f * shoulder_shift;
  bones[kSpine] -= hip_shift;
  bones[kThorax] += shoulder_shift;
  bones[kNeck] += head_shift - shoulder_shift;
}

Body assemble(const Bones& bones, bool typical) {
  Body body{};
  for (int point = 1; point < kPoints; ++point) body[point] = body[kParent[point]] + bones[point];
  // Detectors put the shoulder inside the body, not on top of it, so their skeletons measure a little short.
  const float scale = (typical ? 0.978f : 1) * kDefaultHeight / stature(body);
  for (Vec3& point : body) point = scale * point;
  return body;
}

}  // namespace

Body vary_pose(std::span<const Body> bodies, Index index, bool loosely, Random& random) {
  const Donors donors = [&](Random& draws) { return bodies[draws.below(std::ssize(bodies))]; };
  Bones bones = bones_of(bodies[index], random.chance(0.5));
  if (loosely) {
    borrow_limbs(bones, donors, true, random);
    loosen_joints(bones, 1, random);
  }
  make_typical(bones, random);
  reshape(bones, 0.6f, random);
  return assemble(bones, true);
}

Body vary_frame(const Body& body, const Donors& donors, const Variety& variety, float seconds,
                Random& random) {
  const auto [typical, bold, oddness] = variety;
  Bones bones = bones_of(body, false);
  if (bold) embolden(bones, donors, random);
  borrow_limbs(bones, donors, bold, random);
  loosen_joints(bones, bold ? 1 : 0.3f, random);
  give_habits(bones, random);
  wander(bones, bold, seconds, random);
  if (typical) make_typical(bones, random);
  reshape(bones, oddness, random);
  rehang(bones, oddness * random.uniform(0.5, 1.1), random);
  return assemble(bones, typical);
}

Mat3 trunk_frame(const Body& body) {
  return frame(body[kLeftShoulder] - body[kRightShoulder] + body[kLeftHip] - body[kRightHip],
               body[kThorax] - body[kPelvis]);
}

}  // namespace fastpose
