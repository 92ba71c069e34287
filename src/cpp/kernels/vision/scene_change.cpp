#include "kernels/vision/scene_change.hpp"

#include <algorithm>
#include <bit>

namespace fastpose {
namespace {

constexpr int kCellsAcross = 8, kCellsDown = 6, kCells = kCellsAcross * kCellsDown;
constexpr int kCellSide = 4, kPerCell = kCellSide * kCellSide, kSamples = kCells * kPerCell;

constexpr float kLargestGain = 3;
constexpr float kEdge = 25, kChanged = 25;  ///< Distances in grey levels over three channels.

struct Sample {
  Vec3 seen, expected;
  Vec3 seen_step, expected_step;  ///< To the next pixel.
  bool on_edge;
};

using Samples = std::array<Sample, kSamples>;

struct Place {
  int x, y;
};

/// Cell by cell. Rows and columns are staggered, so that no line in the scene holds many.
Place place_of(int sample, const Image& frame) {
  const int cell = sample / kPerCell, across = sample % kCellSide, down = sample / kCellSide % kCellSide;
  return {
      (cell % kCellsAcross * kPerCell + across * kCellSide + down) * frame.width / (kCellsAcross * kPerCell),
      (cell / kCellsAcross * kPerCell + down * kCellSide + across) * frame.height / (kCellsDown * kPerCell)};
}

void take_samples(const Image& frame, const BackgroundModel& background, Samples& samples) {
  // This loop does nothing else, so that many loads from memory are under way at once.
  for (int i = 0; i < kSamples; ++i) {
    const auto [x, y] = place_of(i, frame);
    __builtin_prefetch(frame.row(y) + x * frame.channels);
  }
  for (int i = 0; i < kSamples; ++i) {
    const auto [x, y] = place_of(i, frame);
    const Vec3 expected = background.colour(x, y);
    const Vec3 beside =
        background.colour(std::min(x + 3, frame.width - 1), std::min(y + 3, frame.height - 1));
    const Vec3 seen = colour_at(frame, x, y);
    const int next = std::min(x + 1, frame.width - 1);
    samples[i] = {seen, expected, colour_at(frame, next, y) - seen, background.colour(next, y) - expected,
                  dot(beside - expected, beside - expected) > kEdge * kEdge};
  }
}

/// The median of values in [0, kBins), to a small part of one, without sorting them.
class Median {
 public:
  static constexpr int kBins = 1024;

  void add(float value) {
    const int bin = static_cast<int>(std::min(value, kBins - 1.f));
    ++counts_[bin], sums_[bin] += value, ++total_;
  }
  int count() const { return total_; }
  float value() const {
    int bin = 0;
    for (int below = counts_[0]; 2 * below <= total_; below += counts_[bin]) ++bin;
    return sums_[bin] / counts_[bin];
  }

 private:
  std::array<std::int16_t, kBins> counts_{};
  std::array<float, kBins> sums_{};
  int total_ = 0;
};

float gain_of(const Samples& samples, float Vec3::* channel) {
  constexpr float kResolution = Median::kBins / (kLargestGain + 1);
  Median ratio;
  for (const Sample& s : samples) {
    const float seen = s.seen.*channel, expected = s.expected.*channel;
    if (expected > 16 && expected < 250 && seen < 250) ratio.add(kResolution * seen / expected);
  }
  // In a scene that is mostly black or white, the few samples left may all be on a person.
  return 3 * ratio.count() > kSamples ? ratio.value() / kResolution : 1;
}

}  // namespace

SceneChange measure_change(const Image& frame, const BackgroundModel& background) noexcept {
  Samples samples;
  take_samples(frame, background, samples);
  const Vec3 gain{gain_of(samples, &Vec3::x), gain_of(samples, &Vec3::y), gain_of(samples, &Vec3::z)};

  // Noise differs from one pixel to the next; what a moved camera leaves mostly does not.
  std::array<float, kSamples> distances;
  Median grain;
  const auto relit = [&](Vec3 c) {
    return Vec3{std::min(gain.x * c.x, 255.f), std::min(gain.y * c.y, 255.f), std::min(gain.z * c.z, 255.f)};
  };
  for (int i = 0; i < kSamples; ++i) {
    const Sample& s = samples[i];
    distances[i] = norm(s.seen - relit(s.expected));
    grain.add(norm(s.seen_step - relit(s.expected + s.expected_step) + relit(s.expected)));
  }
  const float noise = grain.value() / std::sqrt(2.f), limit = kChanged + std::min(noise, kChanged);
  int moved = 0, steady = 0;
  unsigned columns = 0;  // Of the cells that moved.
  for (int cell = 0; cell < kCells; ++cell) {
    int changed = 0, edges = 0, changed_edges = 0;
    for (int i = cell * kPerCell; i < (cell + 1) * kPerCell; ++i) {
      changed += distances[i] > limit, edges += samples[i].on_edge;
      changed_edges += samples[i].on_edge && distances[i] > limit;
    }
    if (2 * changed > kPerCell || 4 * changed_edges > edges) {
      ++moved, columns |= 1u << cell % kCellsAcross;
    } else if (edges > 0) {
      ++steady;
    }
  }
  const auto [least, most] = std::minmax({gain.x, gain.y, gain.z});
  const bool blinded = least < 1 / kLargestGain || most > kLargestGain;
  // In a plain room, a slow pan shows only in the few cells with edges; but those span the frame.
  const bool widespread = 5 * moved > 2 * kCells || 4 * std::popcount(columns) >= 3 * kCellsAcross;
  return {gain, noise * noise, blinded || (widespread && moved > 2 * steady)};
}

}  // namespace fastpose
