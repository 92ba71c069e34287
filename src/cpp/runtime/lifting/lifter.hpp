#pragma once

#include <memory>
#include <span>

#include "runtime/lifting/lifter_model.hpp"
#include "runtime/lifting/placement.hpp"

namespace fastpose {

/// One person's keypoints, as a model takes them.
struct Glimpse {
  Rays rays;
  KeypointFeatures features;
  Mat3 turn;
};

/// What a lifter keeps of one person's earlier frames.
struct Memory {
  recurrent::Trail trail;
  recurrent::Past past;
};

/// Lifts one person's keypoints to a pose. Each thread needs its own; only `lift_run` allocates.
class Lifter {
 public:
  static constexpr int kMostAlternatives = LifterModel::kMostAlternatives;

  struct Frame {
    Glimpse glimpse;
    recurrent::Vertical vertical;
    float dt;  ///< Seconds since the person's last frame, or 0 if this one does not follow from it.
    Pose* pose;
  };

  /// `height` is the person's, in metres, or 0 if it is unknown. `up` is the vertical, or zero likewise.
  /// `focal_sigma` is the standard deviation of a guessed focal length, as a share of it.
  Lifter(std::shared_ptr<const LifterModel> model, const Camera& camera, float height, Vec3 up = {},
         float focal_sigma = 0);

  /// False, with a pose of NaN, unless the keypoints are `liftable`.
  bool lift(const Keypoints& keypoints, Pose& pose) noexcept;

  /// Writes the lifted pose, then its runners-up, likeliest first, with the chance that each is the
  /// closest to the truth. Both spans have room for kMostAlternatives. Returns how many there are.
  int alternatives(const Keypoints& keypoints, std::span<Pose> poses, std::span<float> weights) noexcept;

  /// False if the keypoints are not `liftable`.
  bool glimpse(const Keypoints& keypoints, Glimpse& glimpse) const noexcept;

  /// Lifts a person's next frame, and adds it to `memory`. A model without memory lifts it alone.
  void lift_next(const Frame& frame, Memory& memory) noexcept;

  /// Likewise for consecutive frames, each in the light of the later ones too. Adds the first `kept`.
  void lift_run(std::span<const Frame> frames, Index kept, Memory& memory);

  /// The vertical that a person's next frame suggests, over the square of its doubt in radians. The model
  /// must have memory.
  Vec3 sense_up(const Glimpse& glimpse, float dt, Memory& memory) const noexcept;

  bool has_memory() const { return model_->network(); }
  const Camera& camera() const { return camera_; }
  /// The unit vertical that was given, or zero.
  Vec3 up() const { return given_.up; }
  const recurrent::Vertical& given_vertical() const { return given_; }
  float focal_sigma() const { return focal_sigma_; }
  /// In metres, or 0 if it is unknown.
  float height() const { return size_sigma_ == kKnownSizeSigma ? scale_ * kDefaultHeight : 0; }
  /// For `place`.
  float size_sigma() const { return size_sigma_; }

 private:
  Estimate step(const Glimpse& glimpse, float dt, const recurrent::Vertical& vertical,
                Memory& memory) const noexcept;
  void finish(const Estimate& estimate, const Glimpse& glimpse, const recurrent::Vertical& vertical,
              float pull, Pose& pose) const noexcept;

  std::shared_ptr<const LifterModel> model_;
  Camera camera_;
  recurrent::Vertical given_;
  float focal_sigma_;
  float scale_, size_sigma_;
  Buffer<std::byte> scratch_;
};

}  // namespace fastpose
