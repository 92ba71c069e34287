#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/image.hpp"
#include "base/model_file.hpp"
#include "body/camera.hpp"
#include "body/detection.hpp"

namespace fastpose {

struct FrontEndOptions {
  std::optional<int> most_people{};  ///< By default, the front end's own limit.
  int room = 1024;                   ///< The most people that the caller can take.
  bool bounded = false;              ///< Spread the search over frames, so that none of them takes long.
  int threads = 1;                   ///< More do not change the result, but allocate and lock.
  Vec3 up{};                         ///< The vertical in the camera's frame, or zero if it is unknown.

  /// The capacity of a front end that follows `usual` people by default, and can follow `most`.
  int capacity(int usual, int most) const { return std::min({most_people.value_or(usual), most, room}); }
};

/// What `FrontEnd::detect` gave for one frame.
struct FoundFrame {
  double time;
  std::vector<Detection> people;
};

/// Finds people in the frames of one camera, given in order. Only `prime` and `revise` allocate.
class FrontEnd {
 public:
  virtual ~FrontEnd() = default;
  /// The most people that `detect` gives.
  virtual int capacity() const noexcept = 0;
  /// Fills the start of `people`, which has room for `capacity()`, and returns how many it filled. `frame`
  /// has the camera's size and `time` is in seconds.
  virtual int detect(const Image& frame, double time, std::span<Detection> people) noexcept = 0;
  /// Starts another shot, in the state of a new front end.
  virtual void reset() noexcept = 0;
  /// Offers frames from all over the coming shot. A front end without a background asks for none.
  virtual void prime(const FrameSource&) {}
  /// For a caller that can wait, after every `detect` and when the shot `ends`. Improves the people of the
  /// `frames` that are not final yet, in the light of the later ones, and returns how many of the first now
  /// are.
  virtual Index revise(std::span<FoundFrame> frames, [[maybe_unused]] bool ends) {
    return std::ssize(frames);
  }
};

/// A front end's model, checked and ready to run. It is immutable, and its front ends keep what they need.
class FrontEndModel {
 public:
  virtual ~FrontEndModel() = default;
  virtual std::unique_ptr<FrontEnd> open(const Camera& camera, const FrontEndOptions& options) const = 0;
};

/// Chooses the front end by the kind of `model`.
std::shared_ptr<const FrontEndModel> load_front_end(const ModelFile& model);

}  // namespace fastpose
