#pragma once

#include "body/layout.hpp"
#include "kernels/vision/parts/foreground.hpp"
#include "runtime/front_ends/front_end.hpp"
#include "runtime/front_ends/parts/parts_detector.hpp"

namespace fastpose::parts {

/// Follows each person near their last pose, and sweeps for newcomers: now and then over the whole frame,
/// and at once where a still camera sees new foreground.
class PartsFrontEnd final : public FrontEnd {
 public:
  PartsFrontEnd(const ModelFile& model, const Camera& camera, const FrontEndOptions& options);

  int capacity() const noexcept override { return options_.max_people; }
  int detect(const Image& frame, double time, std::span<Detection> people) noexcept override;
  void reset() noexcept override;

 private:
  /// Where someone was, and which way they have been facing.
  struct Facing {
    Box box;
    float frontness;
    float seconds;  ///< Of evidence.
  };

  void follow(const Image& frame, double time);
  void follow_known(float blend);
  void find_newcomers(double time);
  void recall_facings(float elapsed);

  SearchOptions options_;
  Detector detector_;
  Foreground foreground_;
  Layout layout_;
  /// Each has a running mean for its `score`.
  std::vector<Person> people_;
  std::vector<Facing> facings_, earlier_facings_;
  double last_time_, last_sweep_;
  std::size_t sweeps_ = 0;
  float fruitless_area_ = 0;  ///< Of the new foreground when a search there last found nobody.
};

}  // namespace fastpose::parts
