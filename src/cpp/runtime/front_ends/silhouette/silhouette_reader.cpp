#include "runtime/front_ends/silhouette/silhouette_reader.hpp"

#include <algorithm>

#include "base/require.hpp"

namespace fastpose {
namespace {

constexpr float kOverlapWeight = 20;
constexpr float kReversedShare = 0.2f;

ModelFile transformer_of(const ModelFile& model) {
  require(takes_silhouettes(model),
          "the model does not take silhouettes; save it with transformer=SilhouetteFeatures()");
  return model.section("transformer");
}

}  // namespace

bool takes_silhouettes(const ModelFile& model) {
  return model.has("transformer/kind") && model.text("transformer/kind") == "silhouette_features";
}

SilhouetteReader::SilhouetteReader(const ModelFile& model)
    : features_(SilhouetteFeatures::read(transformer_of(model))),
      familiarity_(transformer_of(model), features_.size()),
      judge_(transformer_of(model), features_.shape_size()),
      regressor_(load_regressor(model)) {
  const Index inputs = regressor_->inputs(), outputs = regressor_->outputs();
  require(inputs == features_.size(), "the model takes ", inputs, " features, but its transformer makes ",
          features_.size());
  require(outputs == 3 * kJoints || outputs == SilhouettePose::kFloats, "a silhouette model must give ",
          3 * kJoints, " targets (the joints) or ", SilhouettePose::kFloats,
          " (SilhouetteFeatures.targets); this one gives ", outputs);
  inputs_.resize(inputs), outputs_.resize(Readings::kLeaves * outputs),
      scratch_.resize(regressor_->scratch_bytes());
}

void SilhouetteReader::read(const Patch& patch, Vantage vantage, const Travel& travel,
                            Readings& readings) noexcept {
  const Outline outline(patch);
  const Index outputs = regressor_->outputs();
  readings.count = 0, readings.overlap = 0;
  const Mat3 tilt = rotation_about({1, 0, 0}, features_.with_vantage ? vantage.dip : 0);
  float total = 0;
  const auto add = [&](const SilhouettePose& pose, float weight) {
    readings.poses[readings.count] = pose;
    readings.phases[readings.count] = pose.gait_phase();
    readings.weights[readings.count++] = weight;
    total += weight;
  };
  for (const bool mirror : {false, true}) {
    features_.describe(mirror ? patch.mirrored() : patch, vantage, mirror ? travel.mirrored() : travel,
                       inputs_.data());
    if (!mirror) readings.familiar = familiarity_.knows(inputs_.data());
    float weights[Readings::kLeaves];
    const Index count = regressor_->alternatives(inputs_.data(), Readings::kLeaves, outputs_.data(), weights,
                                                 scratch_.data());
    for (Index i = 0; i < count; ++i) {
      const std::span<const float> answer(&outputs_[i * outputs], outputs);
      if (!(weights[i] > 0) ||
          !std::ranges::all_of(answer, [](float value) { return std::abs(value) < 1e3f; }))
        continue;
      SilhouettePose pose;
      std::ranges::copy(answer, pose.values());
      for (const Vec3 pelvis = pose.joints[kPelvis]; Vec3& joint : pose.joints) joint -= pelvis;
      if (outputs < SilhouettePose::kFloats) pose.place_by_bounds();
      if (mirror) pose = pose.mirrored();
      const SilhouettePose seen = pose.turned(tilt);
      const float overlap = outline.overlap(seen), weight = weights[i] * std::exp(kOverlapWeight * overlap);
      readings.overlap = std::max(readings.overlap, overlap);
      add(seen, weight);
      // The model can be sure of the wrong facing for a while, and the right one must outlive that.
      if (i < Readings::kReversed) add(pose.back_to_front().turned(tilt), kReversedShare * weight);
    }
  }
  for (int i = 0; i < readings.count; ++i) readings.weights[i] /= total;
  readings.odds = judge_.odds(inputs_.data(), readings.overlap);
  readings.travel = features_.with_travel ? std::optional(travel) : std::nullopt;
  readings.first_weights = readings.weights;
}

}  // namespace fastpose
