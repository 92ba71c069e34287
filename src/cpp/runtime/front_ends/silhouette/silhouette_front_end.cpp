#include "runtime/front_ends/silhouette/silhouette_front_end.hpp"

#include <algorithm>

namespace fastpose {
namespace {

/// How well a body must cover a silhouette for it to be a new person, and one who is already followed.
constexpr float kOverlapToStart = 0.68f, kOverlapToKeep = 0.5f;
/// The same as log odds that the shape is a whole person.
constexpr float kOddsToStart = 4;
constexpr float kOddsToKeep = -3;
/// A new person's least height, over that of the frame's shorter side.
constexpr float kLeastHeight = 0.08f;
/// Fuller shapes are boxes, doors and patches of light, however well a crouching body covers them.
constexpr float kMostFullness = 0.91f;
constexpr float kFarthestStep = 0.5f;  ///< In the person's heights.
/// The largest few blobs get a second look if they are new or no body fits them well.
constexpr int kSecondLooks = 3;
constexpr float kLeastGrowth = 1.25f, kClearlyBetter = 0.05f;

bool holds(const Blob& whole, const Blob& part) {
  const int x = (part.left + part.right) / 2, y = (part.top + part.bottom) / 2;
  return whole.left <= x && x < whole.right && whole.top <= y && y < whole.bottom;
}

}  // namespace

SilhouetteFrontEnd::SilhouetteFrontEnd(const SilhouetteReader& reader, const Camera& camera,
                                       const FrontEndOptions& options)
    : camera_(camera),
      capacity_(options.capacity(PeopleFinder::kMaxPeople, PeopleFinder::kMaxPeople)),
      reader_(reader),
      finder_(camera.width, camera.height),
      horizon_(options.up),
      tracks_(2 * PeopleFinder::kMaxPeople),
      updated_(tracks_.size()) {
  taken_.reserve(PeopleFinder::kMaxPeople);
  records_.reserve(capacity_);
}

void SilhouetteFrontEnd::reset() noexcept {
  finder_.reset();
  horizon_.reset();
  for (SilhouetteTrack& track : tracks_) track = {};
  hindsight_.clear();
}

int SilhouetteFrontEnd::detect(const Image& frame, double time, std::span<Detection> people) noexcept {
  std::fill(updated_.begin(), updated_.end(), false);
  int count = 0;
  const std::span<const Blob> blobs = finder_.find(frame, time);
  if (finder_.has_relearnt()) forget_horizon();
  taken_.clear();
  records_.clear();
  for (Index i = 0; i < std::ssize(blobs) && count < capacity_; ++i) {
    Blob blob = blobs[i];
    if (std::ranges::any_of(taken_, [&](const Taken& person) { return person.owns(blob); })) continue;
    const bool accepted = accept(blob, blobs.first(i), time, readings_);
    const bool doubtful =
        !accepted || readings_.overlap < kOverlapToStart || !nearest_track(sight(Patch(blob), time));
    const bool gathered = doubtful && i < kSecondLooks && look_again(blob, blobs.first(i), time, accepted);
    if (!accepted && !gathered) continue;
    const Patch patch(blob);
    const auto where = sight(patch, time);
    SilhouetteTrack* track = nearest_track(where);
    if (!track && !(track = free_track(time))) continue;
    updated_[track - tracks_.data()] = true;
    people[count++] = report(*track, patch, where);
    finder_.keep(blob);
    taken_.push_back({blob, gathered});
  }
  return count;
}

/// The camera may have been aimed anew.
void SilhouetteFrontEnd::forget_horizon() noexcept {
  hindsight_.settle(horizon_);
  horizon_.reset();
  for (SilhouetteTrack& track : tracks_) track.witness() = {};
}

/// Someone who matches the background falls into pieces, and a piece may itself pass for a small person.
/// Replaces `blob` and `readings_` with the whole, if that is the better account.
bool SilhouetteFrontEnd::look_again(Blob& blob, std::span<const Blob> larger, double time, bool accepted) {
  if (!tall_enough(blob)) return false;
  Blob whole = finder_.regather(blob);
  if (whole.height() > kLeastGrowth * blob.height())
    whole = finder_.regather(whole);  // It may reach further.
  const auto swallowed = [&](const Taken& person) { return holds(whole, person.blob); };
  if (whole.area < kLeastGrowth * blob.area || std::ranges::any_of(taken_, swallowed) ||
      !finder_.is_solid(whole) || !accept(whole, larger, time, second_readings_))
    return false;
  const bool taller = whole.height() > kLeastGrowth * blob.height();
  if (accepted &&
      second_readings_.overlap < std::min(readings_.overlap + kClearlyBetter, taller ? kOverlapToStart : 1))
    return false;
  finder_.cover(blob = whole);
  readings_ = second_readings_;
  return true;
}

bool SilhouetteFrontEnd::Taken::owns(const Blob& piece) const {
  return (gathered && holds(blob, piece)) ||
         (2 * piece.height() < blob.height() && blob.is_near(piece, blob.height() / 16));
}

/// Whether a blob passes for a person. If so, `readings` are their likely poses.
bool SilhouetteFrontEnd::accept(const Blob& blob, std::span<const Blob> larger, double time,
                                Readings& readings) {
  const Patch patch(blob);
  const SilhouetteTrack::Place where = sight(patch, time);
  const SilhouetteTrack* track = nearest_track(where);
  if (!track && !may_start(blob, larger)) return false;
  reader_.read(patch, {horizon_.dip(where.centre), where.height}, track ? track->travel() : Travel{},
               readings);
  return readings.overlap >= least_overlap(blob, track != nullptr, readings.familiar) &&
         (track ? std::max(readings.odds, track->odds()) > kOddsToKeep : readings.odds > kOddsToStart);
}

bool SilhouetteFrontEnd::tall_enough(const Blob& blob) const {
  return blob.height() >= kLeastHeight * std::min(finder_.mask_width(), finder_.mask_height());
}

/// Any small blot fits some pose, and those around a person are their reflections, shadow or loose pieces.
bool SilhouetteFrontEnd::may_start(const Blob& blob, std::span<const Blob> larger) const {
  const auto dwarfs = [&](const Blob& other) {
    return other.height() > 3 * blob.height() && other.is_near(blob, other.height() / 2);
  };
  return tall_enough(blob) && blob.fullness() < kMostFullness && std::ranges::none_of(larger, dwarfs) &&
         finder_.is_solid(blob);
}

/// Models do not know bodies that the frame's side cuts, and answer wildly.
float SilhouetteFrontEnd::least_overlap(const Blob& blob, bool is_followed, bool is_familiar) const {
  const auto at_side = [&](Run run) { return run.begin == 0 || run.end == finder_.mask_width(); };
  const float cut = static_cast<float>(std::ranges::count_if(blob.runs, at_side)) / blob.height();
  // A model draws a pose that it never saw badly, and that person is to be flagged, not lost.
  const float to_keep = is_familiar ? kOverlapToKeep : kOverlapToKeep / 2;
  return (is_followed ? to_keep : kOverlapToStart) + 0.4f * cut;
}

SilhouetteTrack::Place SilhouetteFrontEnd::sight(const Patch& patch, double time) const {
  const auto ray = [&](float down) {
    return camera_.normalize(finder_.to_frame(patch.centre + Vec2{0, down * patch.size.y}));
  };
  return {ray(0), norm(ray(0.5f) - ray(-0.5f)), time};
}

SilhouetteTrack* SilhouetteFrontEnd::nearest_track(const SilhouetteTrack::Place& where) {
  SilhouetteTrack* nearest = nullptr;
  float least = kFarthestStep;
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    if (updated_[i] || !tracks_[i].is_active(where.time)) continue;
    if (const float distance = tracks_[i].distance_to(where); distance < least)
      least = distance, nearest = &tracks_[i];
  }
  return nearest;
}

SilhouetteTrack* SilhouetteFrontEnd::free_track(double time) {
  const auto track = std::ranges::find_if(tracks_, [&](const auto& t) { return !t.is_active(time); });
  if (track == tracks_.end()) return nullptr;
  track->restart(++started_);
  return &*track;
}

Detection SilhouetteFrontEnd::report(SilhouetteTrack& track, const Patch& patch,
                                     const SilhouetteTrack::Place& where) {
  const SilhouettePose pose = track.update(readings_, where);
  const Vec2 centre = finder_.to_frame(patch.centre);
  const Seen seen{.patch = patch,
                  .centre = centre,
                  .height = finder_.to_frame(patch.centre + patch.size).y - centre.y,
                  .unfamiliar = track.is_unfamiliar()};
  const auto ray = [&](int joint) { return camera_.normalize(seen.pixel(pose.places[joint])); };
  horizon_.observe({.head = ray(kHead),
                    .ankles = 0.5f * (ray(kLeftAnkle) + ray(kRightAnkle)),
                    .upright = pose.is_upright() && !seen.unfamiliar,
                    .time = where.time},
                   track.witness());
  records_.push_back({track.number(), seen, where, track.stance(), readings_.odds});
  return report_silhouette(seen, track.belief(), pose, camera_);
}

}  // namespace fastpose
