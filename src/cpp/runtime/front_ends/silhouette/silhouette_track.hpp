#pragma once

#include "runtime/front_ends/silhouette/belief.hpp"
#include "runtime/front_ends/silhouette/horizon.hpp"
#include "runtime/front_ends/silhouette/travel.hpp"

namespace fastpose {

/// One person's silhouettes through time.
class SilhouetteTrack {
 public:
  /// Where a silhouette is, as seen through a lens of focal length 1.
  struct Place {
    Vec2 centre;
    float height;
    double time;
  };

  /// Forgets the person, and takes a number for the next.
  void restart(std::int64_t number);
  bool is_active(double time) const;
  /// How far `where` is from where the person should be, in their heights.
  float distance_to(const Place& where) const;

  /// Returns the likeliest pose. `readings` is not empty.
  SilhouettePose update(const Readings& readings, const Place& where) noexcept;

  std::int64_t number() const { return number_; }
  const Readings& belief() const { return belief_; }
  const Travel& travel() const { return travel_; }
  const Stance& stance() const { return stance_; }
  Horizon::Witness& witness() { return witness_; }
  /// The recent mean of `Readings::odds`.
  float odds() const { return odds_; }
  /// Whether their silhouettes have lately been unlike those that the model was trained on.
  bool is_unfamiliar() const;

 private:
  std::int64_t number_ = 0;
  Readings belief_;
  Place last_{};
  Stance stance_;
  StrideMeter meter_;
  Heading heading_;
  Travel travel_;
  Horizon::Witness witness_;
  float odds_ = 0;
};

}  // namespace fastpose
