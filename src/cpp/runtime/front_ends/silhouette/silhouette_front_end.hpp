#pragma once

#include "runtime/front_ends/front_end.hpp"
#include "runtime/front_ends/silhouette/hindsight.hpp"
#include "runtime/front_ends/silhouette/silhouette_finder.hpp"
#include "runtime/front_ends/silhouette/silhouette_track.hpp"

namespace fastpose {

/// Guo and Patras's method from end to end: background subtraction, pyramid HOG and a regressor, with time
/// to choose among its answers. It gives each person's 17 joints in the image and in 3D.
class SilhouetteFrontEnd final : public FrontEnd {
 public:
  SilhouetteFrontEnd(const SilhouetteReader& reader, const Camera& camera, const FrontEndOptions& options);

  int capacity() const noexcept override { return capacity_; }
  int detect(const Image& frame, double time, std::span<Detection> people) noexcept override;
  void reset() noexcept override;
  void prime(const FrameSource& frames) override { finder_.prime(frames); }
  Index revise(std::span<FoundFrame> frames, bool ends) override {
    return hindsight_.revise(frames, records_, ends, {reader_, camera_, horizon_});
  }

 private:
  /// A person of this frame. Only the blob's bounds stay valid.
  struct Taken {
    Blob blob;
    bool gathered;

    bool owns(const Blob& piece) const;
  };

  void forget_horizon() noexcept;
  bool look_again(Blob& blob, std::span<const Blob> larger, double time, bool accepted);
  SilhouetteTrack::Place sight(const Patch& patch, double time) const;
  bool accept(const Blob& blob, std::span<const Blob> larger, double time, Readings& readings);
  bool tall_enough(const Blob& blob) const;
  bool may_start(const Blob& blob, std::span<const Blob> larger) const;
  float least_overlap(const Blob& blob, bool is_followed, bool is_familiar) const;
  SilhouetteTrack* nearest_track(const SilhouetteTrack::Place& where);
  SilhouetteTrack* free_track(double time);
  Detection report(SilhouetteTrack& track, const Patch& patch, const SilhouetteTrack::Place& where);

  Camera camera_;
  int capacity_;
  SilhouetteReader reader_;
  SilhouetteFinder finder_;
  Horizon horizon_;
  Readings readings_, second_readings_;
  std::vector<SilhouetteTrack> tracks_;
  std::vector<bool> updated_;
  std::vector<Taken> taken_;
  std::int64_t started_ = 0;                ///< Tracks so far.
  std::vector<Hindsight::Record> records_;  ///< Of this frame's people.
  Hindsight hindsight_;
};

}  // namespace fastpose
