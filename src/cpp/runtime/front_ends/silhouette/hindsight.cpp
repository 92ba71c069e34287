#include "runtime/front_ends/silhouette/hindsight.hpp"

#include <algorithm>
#include <utility>

#include "runtime/front_ends/silhouette/belief.hpp"
#include "runtime/front_ends/silhouette/trend.hpp"

namespace fastpose {
namespace {

/// Seconds: frames are decided once so many are held, except the last few, which wait for their own future.
constexpr double kStretch = 12, kFuture = 2;
/// The same in frames, which bounds the memory at any frame rate.
constexpr Index kMostFrames = 1500, kMostFuture = 250;
/// How sure a later heading is taken to be of someone who has not walked yet.
constexpr float kForesight = 0.7f;
/// A track is a person's if so many of its frames, or most of them, have these log odds.
constexpr Index kConvincingFrames = 10;
constexpr float kConvincingOdds = 4;
/// A shadow or a lost foot changes a silhouette's size at once, and walking only over this many seconds.
/// Sizes within this share of their trend are believed.
constexpr float kSizeReach = 0.7f, kSizeTolerance = 0.03f;

float between(double earlier, double later) { return std::max(later - earlier, 1e-3); }

}  // namespace

void Hindsight::clear() noexcept {
  records_.clear();
  pasts_.clear();
}

void Hindsight::settle(const Horizon& horizon) noexcept {
  for (auto& frame : records_)
    for (Record& record : frame) record.dip = record.dip_under(horizon);
}

Index Hindsight::revise(std::span<FoundFrame> frames, std::span<const Record> newest, bool ends,
                        const Means& means) {
  const Index held = std::ssize(frames);
  if (std::ssize(records_) < held) records_.emplace_back(newest.begin(), newest.end());
  if (held == 0) return 0;
  const bool is_empty = held == 1 && newest.empty();
  if (!ends && !is_empty && frames.back().time - frames[0].time < kStretch && held < kMostFrames) return 0;
  Index final = held;
  if (!ends && !is_empty)
    while (final > held - kMostFuture && final > 1 && frames[final - 1].time > frames.back().time - kFuture)
      --final;

  std::map<std::int64_t, std::vector<Step>> tracks;
  for (Index i = 0; i < held; ++i)
    for (std::size_t k = 0; k < records_[i].size(); ++k)
      tracks[records_[i][k].track].push_back({.record = &records_[i][k],
                                              .time = frames[i].time,
                                              .person = i < final ? &frames[i].people[k] : nullptr});
  std::erase_if(pasts_, [&](const auto& past) { return past.second.time < frames[0].time - kFuture; });
  for (auto& [track, steps] : tracks) {
    if (!steps[0].person) continue;
    if (!pasts_.contains(track) && !is_person(steps)) {
      for (const Step& step : steps)
        if (step.person) *step.person = {};
      continue;
    }
    const Past fresh{StrideMeter(steps[0].record->stance), Heading(), {}, steps[0].time};
    Past& past = pasts_.try_emplace(track, fresh).first->second;
    measure_velocities(steps, past);
    decide(steps, past, means);
  }
  records_.erase(records_.begin(), records_.begin() + final);
  return final;
}

/// One lucky frame can start a track on a limb; its other frames give it away.
bool Hindsight::is_person(std::span<const Step> steps) {
  const auto convinces = [](const Step& step) { return step.record->odds > kConvincingOdds; };
  const Index count = std::ranges::count_if(steps, convinces);
  return count >= kConvincingFrames || 2 * count > std::ssize(steps);
}

/// Joins the stride that leads to each frame and the one that leads away. Leaves the meter at the last final
/// one.
void Hindsight::measure_velocities(std::span<Step> steps, Past& past) {
  std::vector<Stride> before;
  StrideMeter forwards = past.meter;
  for (double time = past.time; const Step& step : steps) {
    forwards.observe(step.record->stance, between(std::exchange(time, step.time), step.time));
    before.push_back(forwards.stride());
    if (step.person) past.meter = forwards;
  }
  StrideMeter backwards(steps.back().record->stance);
  for (Index i = std::ssize(steps) - 1; i >= 0; --i) {
    if (i + 1 < std::ssize(steps))
      backwards.observe(steps[i].record->stance, between(steps[i].time, steps[i + 1].time));
    const Stride after = backwards.stride();
    steps[i].velocity = Stride{before[i].metres - after.metres, before[i].seconds + after.seconds}.velocity();
  }
}

void Hindsight::decide(std::span<const Step> steps, Past& past, const Means& means) {
  const auto& [reader, camera, horizon] = means;
  if (past.belief.count == 0) {
    // Played backwards, the heading ends as that of their first walk.
    Heading first;
    Travel travel;
    for (Index i = std::ssize(steps) - 2; i >= 0; --i)
      travel = first.walk(steps[i].velocity, between(steps[i].time, steps[i + 1].time));
    past.heading = Heading((travel.speed > 0 ? 1 : kForesight) * travel.heading);
  }
  std::vector<Readings> beliefs(steps.size());
  Past now = past;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const float elapsed = between(std::exchange(now.time, steps[i].time), steps[i].time);
    const Travel travel = now.heading.walk(steps[i].velocity, elapsed);
    const Record& record = *steps[i].record;
    reader.read(record.seen.patch, {record.dip_under(horizon), record.place.height}, travel, beliefs[i]);
    if (beliefs[i].count == 0) continue;
    weigh_by_past(now.belief, elapsed, travel, beliefs[i]);
    now.belief = beliefs[i];
    now.heading.face(likeliest(beliefs[i]).facing(), elapsed);
    if (steps[i].person) past = now;
  }
  for (Index i = std::ssize(steps) - 2; i >= 0; --i)
    if (beliefs[i].count > 0 && beliefs[i + 1].count > 0)
      weigh_by_future(beliefs[i + 1], between(steps[i].time, steps[i + 1].time), beliefs[i]);
  report(steps, beliefs, camera);
}

/// Writes the likeliest poses, at sizes that change smoothly.
void Hindsight::report(std::span<const Step> steps, std::span<const Readings> beliefs, const Camera& camera) {
  std::vector<std::size_t> read;
  std::vector<SilhouettePose> poses;
  std::vector<Timed> log_sizes;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (beliefs[i].count == 0) continue;
    read.push_back(i);
    poses.push_back(likeliest(beliefs[i]));
    log_sizes.push_back(
        {steps[i].time, std::log(poses.back().scale() * steps[i].record->seen.height + 1e-3f)});
  }
  const std::vector<float> trend = robust_trend(log_sizes, kSizeReach, kSizeTolerance);
  for (std::size_t k = 0; k < read.size(); ++k) {
    const Step& step = steps[read[k]];
    poses[k].grow_from_top(std::exp(trend[k] - log_sizes[k].value));
    if (step.person) *step.person = report_silhouette(step.record->seen, beliefs[read[k]], poses[k], camera);
  }
}

}  // namespace fastpose
