#pragma once

#include <deque>
#include <map>

#include "runtime/front_ends/front_end.hpp"
#include "runtime/front_ends/silhouette/silhouette_figure.hpp"
#include "runtime/front_ends/silhouette/silhouette_track.hpp"

namespace fastpose {

/// Reads a file's silhouettes again once it is known where each person went next, and chooses their facing
/// and their legs over a whole stretch of it. It allocates.
class Hindsight {
 public:
  /// One person in one frame.
  struct Record {
    std::int64_t track;
    Seen seen;
    SilhouetteTrack::Place place;
    Stance stance;
    float odds;                  ///< As in `Readings`.
    std::optional<float> dip{};  ///< Set once the horizon no longer applies to it.

    float dip_under(const Horizon& horizon) const { return dip.value_or(horizon.dip(place.centre)); }
  };

  /// What the second reading takes from the front end.
  struct Means {
    SilhouetteReader& reader;
    const Camera& camera;
    const Horizon& horizon;
  };

  /// As `FrontEnd::revise`. `newest` are the people of the last of the `frames`, if that is new. Someone who
  /// turns out to be no person loses their keypoints.
  Index revise(std::span<FoundFrame> frames, std::span<const Record> newest, bool ends, const Means& means);
  /// Fixes the angles from which the people so far were seen, before `horizon` is forgotten.
  void settle(const Horizon& horizon) noexcept;
  void clear() noexcept;

 private:
  /// What a track brings from the frames that are already final.
  struct Past {
    StrideMeter meter;
    Heading heading;
    Readings belief;
    double time;
  };
  struct Step {
    const Record* record;
    double time;
    Detection* person;  ///< Null in the frames that are not final yet.
    Vec2 velocity{};
  };

  static bool is_person(std::span<const Step> steps);
  static void measure_velocities(std::span<Step> steps, Past& past);
  static void decide(std::span<const Step> steps, Past& past, const Means& means);
  static void report(std::span<const Step> steps, std::span<const Readings> beliefs, const Camera& camera);

  std::deque<std::vector<Record>> records_;
  std::map<std::int64_t, Past> pasts_;
};

}  // namespace fastpose
