#pragma once

#include "runtime/front_ends/familiarity.hpp"
#include "runtime/front_ends/silhouette/shape_judge.hpp"
#include "runtime/front_ends/silhouette/silhouette_pose.hpp"
#include "runtime/models/regressor.hpp"

namespace fastpose {

/// The poses that one silhouette might show.
struct Readings {
  /// For the patch and for its mirror image: the model's answers, and how many are also turned back to front.
  static constexpr int kLeaves = 12, kReversed = 4, kMost = 2 * (kLeaves + kReversed);

  int count = 0;
  std::array<SilhouettePose, kMost> poses;
  std::array<float, kMost> weights;  ///< They sum to 1.
  std::array<float, kMost>
      first_weights;               ///< The same by this silhouette alone, before any other frame's say.
  std::array<Vec2, kMost> phases;  ///< Each `SilhouettePose::gait_phase`.
  float overlap = 0;               ///< The best `Outline::overlap` among them.
  bool familiar = true;            ///< The model was trained on silhouettes like this one.
  std::optional<Travel> travel;    ///< What the model was told, if it takes that.
  float odds = 0;                  ///< By the `ShapeJudge`.
};

bool takes_silhouettes(const ModelFile& model);

/// Runs a silhouette model: any regressor from `SilhouetteFeatures` to the 17 joints or to a
/// `SilhouettePose`. Copies share the regressor.
class SilhouetteReader {
 public:
  explicit SilhouetteReader(const ModelFile& model);

  /// Asks about the patch and its mirror image, and weighs each answer by how well it covers the patch.
  /// Allocates nothing. There are no readings if the model's answers are not finite.
  void read(const Patch& patch, Vantage vantage, const Travel& travel, Readings& readings) noexcept;

 private:
  SilhouetteFeatures features_;
  Familiarity familiarity_;
  ShapeJudge judge_;
  std::shared_ptr<const Regressor> regressor_;
  Buffer<float> inputs_, outputs_;
  Buffer<std::byte> scratch_;
};

}  // namespace fastpose
