#include "fitting/lifter/detector.hpp"

#include <algorithm>
#include <initializer_list>

#include "fitting/training/draws.hpp"
#include "fitting/training/pose_variation.hpp"

namespace fastpose {
namespace {

using Points = std::initializer_list<int>;

constexpr float kNever = 100;

/// How large a point's errors are beside a knee's. Detectors are least sure of where, under clothes, the
/// hips are.
float difficulty(int point) {
  if (point == kLeftHip || point == kRightHip) return 1.3f;
  if (point == kNeck || point == kHead) return 1.4f;
  return point >= kNose ? 0.5f : 1;
}

bool ends_a_limb(int point) {
  return point == kLeftWrist || point == kRightWrist || point == kLeftAnkle || point == kRightAnkle;
}

bool on_a_foot(int point) { return point >= kLeftHeel && point <= kRightBigToe; }

/// From 0 for a point of the face that is on the camera's side of the head, to 1 for one on the far side.
float turned_away(const Body& body, int point) {
  const Vec3 outwards = body[point] - midpoint(body[kLeftEar], body[kRightEar]);
  return std::clamp(0.3f + 1.5f * unit(outwards).z, 0.f, 1.f);
}

}  // namespace

SimulatedDetector::SimulatedDetector(Kind kind, Random& random) : kind_(kind) {
  choose_points(random);
  trouble_from_ = lost_from_ = kNever;
  if (random.chance(0.25)) lost_from_ = random.uniform(1.2, 2.5);
  if (random.chance(0.1)) dropped_share_ = random.uniform(0, 0.1);
  if (kind == Kind::kExact) return;

  const float quality = random.uniform(), shakiness = random.uniform();
  flicker_ = 0.001f + 0.024f * shakiness * shakiness * (kind == Kind::kNetwork ? shakiness : 1);
  lasting_ = kind == Kind::kUnscored ? random.uniform(0, 0.02) : 0.02f - 0.014f * quality;
  lasting_seconds_ = 0.15f * std::exp(random.uniform(0, 2.6));
  usual_confidence_ = 0.68f + 0.25f * quality + 0.07f * bell(random);
  trouble_from_ =
      kind == Kind::kNetwork ? 0.9f + 0.9f * quality + 0.6f * bell(random) : random.uniform(1.5, 5);
  if (kind == Kind::kParts) {
    lasting_ = random.uniform(0.02, 0.045);
    candour_ = random.uniform(0.1, 1);
    trouble_from_ = random.uniform(0, 2.2);
  }
  const float most_offset = kind == Kind::kParts ? 0.03f : kind == Kind::kNetwork ? 0.014f : 0.01f;
  choose_offsets(most_offset * random.uniform(kind == Kind::kUnscored ? 0 : 0.2, 1), random);
  if (kind != Kind::kNetwork) return;
  if (random.chance(0.5)) loses_face_ = random.uniform(1, 3.5);
  if (random.chance(0.2)) candour_ = random.uniform(0.1, 0.7);
  if (random.chance(0.4)) {  // Faces differ, and those in motion capture are all made from one.
    const Vec3 shift = 0.02f * bell3(random);
    for (int point = kNose; point < kPoints; ++point) offsets_[point] += shift + 0.012f * bell3(random);
  }
  // Networks learn from labelled photos, in which a shoulder is marked further in and lower than the joint
  // is.
  const Vec3 habit = random.uniform() * Vec3{-0.018f, -0.014f, 0};
  offsets_[kLeftShoulder] += habit;
  offsets_[kRightShoulder] += {-habit.x, habit.y, 0};
}

void SimulatedDetector::choose_points(Random& random) {
  const auto hide = [&](Points points) {
    for (int point : points) hidden_.set(point);
  };
  const bool like_lsp = kind_ == Kind::kParts || random.chance(kind_ == Kind::kNetwork ? 0.03 : 0.17);
  const bool limbs_only = random.chance(kind_ == Kind::kNetwork ? 0.15 : 0.5);
  if (like_lsp || limbs_only || random.chance(0.12)) hide({kNose, kLeftEye, kRightEye, kLeftEar, kRightEar});
  if (like_lsp || limbs_only || random.chance(0.3)) hide({kLeftHeel, kLeftBigToe, kRightHeel, kRightBigToe});
  if (!like_lsp && (limbs_only || random.chance(0.7))) hide({kNeck, kHead});
  if (random.chance(0.15))
    for (Index count = 1 + random.below(3); count > 0; --count) hidden_.set(kLimbJoints[random.below(12)]);
  if (random.chance(0.2))
    for (int point = kJoints; point < kPoints; ++point)
      if (random.chance(0.2)) hidden_.set(point);
  if (random.chance(0.09)) {  // The frame cuts the body off.
    const Index cut = random.below(4);
    hide({kLeftAnkle, kRightAnkle, kLeftHeel, kRightHeel, kLeftBigToe, kRightBigToe});
    if (cut > 0) hide({kLeftKnee, kRightKnee});
    if (cut > 1) hide({kLeftHip, kRightHip});
    if (cut > 2 && random.chance(0.5)) hide({kLeftWrist, kRightWrist});
  } else if (random.chance(0.03)) {  // One side is out of sight.
    hide(random.chance(0.5) ? Points{kLeftElbow, kLeftWrist} : Points{kRightElbow, kRightWrist});
  } else if (random.chance(0.015)) {
    for (int point = 0; point < kPoints; ++point)
      if (random.chance(0.5)) hidden_.set(point);
  }
}

/// Mostly alike on the two sides.
void SimulatedDetector::choose_offsets(float metres, Random& random) {
  for (int point = 0; point < kPoints; ++point) {
    const float spread = (point == kNeck || point == kHead ? 0.02f : 0) + metres * difficulty(point);
    const Vec3 shared = spread * bell3(random);
    offsets_[point] += 0.4f * spread * bell3(random);
    if (kMirror[point] < point) continue;
    offsets_[point] += shared;
    offsets_[kMirror[point]] += {-shared.x, shared.y, kMirror[point] == point ? 0 : shared.z};
  }
}

SimulatedDetector::Report SimulatedDetector::report(int point, float trouble, Random& random) const {
  const float usual = lasting_ * difficulty(point);
  if (kind_ == Kind::kParts) {
    const float excess = trouble + (ends_a_limb(point) ? 0.4f : 0) - trouble_from_;
    const float wrong = std::clamp(0.75f + 0.5f * excess, 0.f, 1.f);
    return {.metres = usual + (ends_a_limb(point) ? 0.2f : 0.11f) * wrong * wrong,
            .confidence =
                0.99f / (1 + candour_ * candour_ * std::exp(1.6f * (excess - 0.9f + 0.4f * bell(random))))};
  }
  const float doubt = std::clamp(0.45f * (trouble - trouble_from_), 0.f, 1.f);
  const float metres = usual + doubt * (0.03f + 0.09f * doubt) * std::clamp(difficulty(point), 0.8f, 1.f);
  if (kind_ != Kind::kNetwork) return {.metres = metres, .confidence = 1};
  return {.metres = metres,
          .confidence =
              (usual_confidence_ - 0.04f * trouble + 0.02f * bell(random)) * (1 - 0.85f * candour_ * doubt)};
}

void SimulatedDetector::confuse_sides(Rays& rays) const {
  const auto exchange = [&](Points points) {
    for (int point : points) std::swap(rays[point], rays[kMirror[point]]);
  };
  const bool parts = kind_ == Kind::kParts;
  if (confusion_[0] > (parts ? 1.4f : 2.4f)) exchange({kLeftKnee, kLeftAnkle, kLeftHeel, kLeftBigToe});
  if (confusion_[1] > (parts ? 2.2f : 2.8f)) exchange({kLeftElbow, kLeftWrist});
  if (parts && confusion_[2] > 1.6f)
    exchange({kLeftHip, kLeftKnee, kLeftAnkle, kLeftShoulder, kLeftElbow, kLeftWrist});
}

Rays SimulatedDetector::detect(const Body& body, float dt, Random& random) {
  // Each kind of luck is an Ornstein-Uhlenbeck process.
  const float kept = dt > 0 ? std::exp(-dt / lasting_seconds_) : 0, fresh = std::sqrt(1 - kept * kept);
  const float trouble_kept = std::sqrt(kept), trouble_fresh = std::sqrt(1 - kept);
  const Mat3 from_trunk = transpose(trunk_frame(body));
  Rays rays{};
  for (int point = 0; point < kPoints; ++point) {
    Luck& luck = luck_[point];
    luck.error = kept * luck.error + fresh * Vec2{bell(random), bell(random)};
    luck.trouble = trouble_kept * luck.trouble + trouble_fresh * bell(random);
    if (hidden_[point] || point == kPelvis || point == kSpine || point == kThorax) continue;
    // A foot shares its ankle's fate, and a limb's end some of its middle's.
    const float shared = on_a_foot(point) ? 0.7f : ends_a_limb(point) ? 0.4f : 0;
    const float own = std::sqrt(1 - shared * shared);
    const Luck& parent = luck_[kParent[point]];
    const float behind = std::clamp(4 * (body[point].z - body[kPelvis].z), -0.5f, 0.8f);
    const float trouble = own * luck.trouble + shared * parent.trouble + behind +
                          (point >= kNose ? loses_face_ * turned_away(body, point) : 0);
    if (trouble > lost_from_ || (dropped_share_ > 0 && random.chance(dropped_share_))) continue;
    const auto [metres, confidence] = report(point, trouble, random);
    const Vec2 error =
        metres * (own * luck.error + shared * parent.error) +
        (flicker_ + 0.25f * (metres - lasting_ * difficulty(point))) * Vec2{bell(random), bell(random)};
    const Vec3 believed = body[point] + from_trunk * offsets_[point];
    rays[point] = {.pixel = (1 / believed.z) * (Vec2{believed.x, believed.y} + error),
                   .confidence = std::clamp(confidence, kLeastConfidence, 1.f)};
  }
  for (float& confusion : confusion_) confusion = kept * confusion + fresh * bell(random);
  if (kind_ != Kind::kExact) confuse_sides(rays);
  return rays;
}

}  // namespace fastpose
