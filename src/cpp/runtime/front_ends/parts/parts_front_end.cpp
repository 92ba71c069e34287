#include "runtime/front_ends/parts/parts_front_end.hpp"

namespace fastpose::parts {
namespace {

/// Seconds between sweeps of the whole frame, and between those while the camera moves and nobody is
/// followed.
constexpr double kSweepPeriod = 0.5, kIdleSweepPeriod = 0.1;
/// Seconds over which a person's score is averaged, and their facing while they are seen from the side.
constexpr float kMemory = 0.3f;
/// Nobody turns round while their shoulders stay wide, so their facing is then averaged for this long.
constexpr float kSquareOnMemory = 4;
/// The shoulders' width over the height, from the side and square on.
constexpr float kNarrow = 0.11f, kWide = 0.17f;
/// Someone is let go when their mean score falls this far below the threshold, or one frame's thrice as far.
constexpr float kHoldSlack = 0.15f;
/// What a followed person's score owes to the hint of their last pose.
constexpr float kHintGain = 0.25f;
/// Every further sweep is another chance to be fooled, so after the first frame newcomers must score more.
constexpr float kRepeatPenalty = 0.1f;

SearchOptions search_options(const ModelFile& model, const FrontEndOptions& given) {
  SearchOptions options = SearchOptions::saved_in(model);
  options.max_people = given.capacity(options.max_people, Detector::kMaxPeople);
  return options;
}

}  // namespace

PartsFrontEnd::PartsFrontEnd(const ModelFile& model, const Camera& camera, const FrontEndOptions& options)
    : options_(search_options(model, options)),
      detector_(model, options_),
      foreground_(camera.width, camera.height),
      layout_(layout_joints("lsp")) {
  detector_.reserve(camera.width, camera.height);
  people_.reserve(Detector::kMaxPeople);
  facings_.reserve(Detector::kMaxPeople);
  earlier_facings_.reserve(Detector::kMaxPeople);
  reset();
}

void PartsFrontEnd::reset() noexcept {
  detector_.reset();
  foreground_.reset();
  people_.clear();
  facings_.clear();
  last_time_ = last_sweep_ = -std::numeric_limits<double>::infinity();
  fruitless_area_ = 0;
  sweeps_ = 0;
}

void PartsFrontEnd::follow(const Image& frame, double time) {
  detector_.open(frame, foreground_.update(frame, time));
  const auto elapsed = static_cast<float>(std::fmin(std::abs(time - last_time_), 1e3));
  follow_known(1 - std::exp(-elapsed / kMemory));
  // The doubtful are admitted last, so that a sweep can replace a pose that has drifted off its person.
  for (const Person& person : people_)
    if (person.score >= detector_.threshold() + Detector::kSure) detector_.admit(person);
  find_newcomers(time);
  for (const Person& person : people_) detector_.admit(person, kHintGain);
  people_.assign(detector_.people().begin(), detector_.people().end());
  recall_facings(elapsed);
  last_time_ = time;
}

/// By place, since a sweep may have replaced the pose that was followed.
void PartsFrontEnd::recall_facings(float elapsed) {
  earlier_facings_.swap(facings_);
  facings_.clear();
  for (Person& person : people_) {
    Facing now{.box = person.box(), .frontness = person.frontness, .seconds = 0};
    const auto shared = [&](const Facing& earlier) { return overlap(earlier.box, now.box); };
    if (const auto earlier = std::ranges::max_element(earlier_facings_, {}, shared);
        earlier != earlier_facings_.end() && shared(*earlier) > 0.5f) {
      const float width = norm(person.joints[kArms + 2] - person.joints[kArms + 3]) / person.height;
      const float memory = std::lerp(kSquareOnMemory, kMemory, nearness(width, kNarrow, kWide));
      const float kept = std::min(std::max(earlier->seconds, elapsed), memory);
      now.seconds = kept + elapsed;
      now.frontness = std::lerp(now.frontness, earlier->frontness, kept / (now.seconds + 1e-6f));
    }
    person.frontness = now.frontness;
    facings_.push_back(now);
  }
}

void PartsFrontEnd::follow_known(float blend) {
  std::size_t kept = 0;
  for (const Person& last : people_) {
    std::optional<Person> now = detector_.follow(last);
    if (!now || now->score < detector_.threshold() - 3 * kHoldSlack) continue;
    now->score = std::lerp(last.score, now->score, blend);
    if (now->score >= detector_.threshold() - kHoldSlack) people_[kept++] = *now;
  }
  people_.resize(kept);
  std::ranges::sort(people_, std::greater{}, &Person::score);
}

void PartsFrontEnd::find_newcomers(double time) {
  const float bar = detector_.threshold() + (std::isinf(last_sweep_) ? 0 : kRepeatPenalty);
  const Foreground::Region fresh = foreground_.apart_from(people_);
  const double period = people_.empty() && !foreground_.is_still() ? kIdleSweepPeriod : kSweepPeriod;
  if (std::abs(time - last_sweep_) >= period) {
    detector_.search(bar);
    // A shot's first sweep tries every angle, and later ones take them in turn.
    const std::span<const float> turns(Detector::kTurns);
    detector_.search_turned(bar,
                            std::isinf(last_sweep_) ? turns : turns.subspan(sweeps_++ % turns.size(), 1));
    last_sweep_ = time, fruitless_area_ = fresh.area;
  } else if (fresh.area > 1.1f * fruitless_area_) {
    const Vec2 size = fresh.box.high - fresh.box.low;
    const float extent = std::max(size.x, size.y);
    detector_.search(bar, fresh.box.grown(0.2f * extent), 0.5f * size.y, 1.5f * extent);
    fruitless_area_ = fresh.area;
  }
  fruitless_area_ = std::min(fruitless_area_, fresh.area);
}

int PartsFrontEnd::detect(const Image& frame, double time, std::span<Detection> people) noexcept {
  follow(frame, time);
  for (std::size_t i = 0; i < people_.size(); ++i)
    people[i] = {layout_.gather(people_[i].keypoints().data(), 3)};
  return static_cast<int>(people_.size());
}

}  // namespace fastpose::parts
