#include "kernels/vision/cuts.hpp"

#include <algorithm>
#include <cmath>

namespace fastpose {
namespace {

constexpr int kSamples = 3;  ///< Along each side of a cell.
/// A cell has changed if a channel moved by this share of the frame's mean level, and by more than noise
/// does.
constexpr float kTolerance = 0.12f, kNoise = 6;
constexpr int kFarthestPan = 3;  ///< Cells in one frame.
/// A cut changes this share of the cells, and that much more than the frames before it did.
constexpr float kCutShare = 0.5f, kAbruptness = 0.3f;
constexpr float kKeptEdges = 0.8f;   ///< Unrelated pictures share about half.
constexpr float kForgetting = 0.7f;  ///< Of the usual share, in one frame.

}  // namespace

CutDetector::Thumbnail CutDetector::thumbnail_of(const Image& frame) {
  constexpr int kCount = kSide * kSamples;
  std::array<Index, kCount> columns;
  for (Index x = 0; x < kCount; ++x) columns[x] = (2 * x + 1) * frame.width / (2 * kCount) * frame.channels;
  const int green = frame.channels / 2;
  const int red = frame.bgr ? 2 * green : 0;
  const int blue = 2 * green - red;

  std::array<std::array<int, 3 * kSide>, kSide> sums{};
  const auto row_at = [&](Index y) {
    return frame.row(static_cast<int>((2 * y + 1) * frame.height / (2 * kCount)));
  };
  for (Index y = 0; y < kCount; ++y) {
    const std::uint8_t *row = row_at(y), *later = row_at(std::min<Index>(y + 2, kCount - 1));
    for (int x = 0; x < kCount; ++x) {
      __builtin_prefetch(later + columns[x]);
      int* cell = &sums[y / kSamples][3 * (x / kSamples)];
      cell[0] += row[columns[x] + red];
      cell[1] += row[columns[x] + green];
      cell[2] += row[columns[x] + blue];
    }
  }
  Thumbnail thumbnail;
  int total = 0;
  for (int y = 0; y < kSide; ++y)
    for (int i = 0; i < 3 * kSide; ++i) {
      thumbnail.rows[y][i] = static_cast<float>(sums[y][i]) / (kSamples * kSamples);
      total += sums[y][i];
    }
  thumbnail.mean = std::max(static_cast<float>(total) / (3 * kCount * kCount), 1.f);
  return thumbnail;
}

/// Of the cells that both thumbnails show, if the picture has grown `gain` times as bright and moved by so
/// many.
float CutDetector::changed_share(const Thumbnail& now, float gain, int right, int down) const {
  const float tolerance = std::max(kTolerance * now.mean, kNoise);
  int changed = 0;
  for (int y = std::max(down, 0); y < kSide + std::min(down, 0); ++y)
    for (int x = std::max(right, 0); x < kSide + std::min(right, 0); ++x) {
      const float* is = &now.rows[y][3 * x];
      const float* was = &last_.rows[y - down][3 * (x - right)];
      const auto moved = [&](int channel) { return std::abs(is[channel] - gain * was[channel]) > tolerance; };
      changed += moved(0) || moved(1) || moved(2);
    }
  return static_cast<float>(changed) /
         static_cast<float>((kSide - std::abs(right)) * (kSide - std::abs(down)));
}

float CutDetector::least_changed_share(const Thumbnail& now) const {
  float least = changed_share(now, 1, 0, 0);
  if (least < kCutShare) return least;
  for (int down = -kFarthestPan; down <= kFarthestPan; ++down)
    for (int right = -kFarthestPan; right <= kFarthestPan; ++right)
      least = std::min(least, changed_share(now, now.mean / last_.mean, right, down));
  return least;
}

/// Light, such as a flare or a lamp, changes the cells' levels but not which of two neighbours is brighter.
bool CutDetector::same_edges(const Thumbnail& now) const {
  int edges = 0, kept = 0;
  const auto compare = [&](int y, int x, int next_y, int next_x) {
    const float is = now.rows[next_y][3 * next_x + 1] - now.rows[y][3 * x + 1];
    const float was = last_.rows[next_y][3 * next_x + 1] - last_.rows[y][3 * x + 1];
    if (std::max(std::abs(is), std::abs(was)) < 2 * kNoise) return;
    ++edges;
    kept += is * was > 0;
  };
  for (int i = 0; i < kSide; ++i) {
    for (int j = 0; j + 1 < kSide; ++j) {
      compare(i, j, i, j + 1);
      compare(j, i, j + 1, i);
    }
  }
  return edges >= 2 * kSide && kept >= kKeptEdges * edges;
}

bool CutDetector::observe(const Image& frame) noexcept {
  const Thumbnail now = thumbnail_of(frame);
  const float share = started_ ? least_changed_share(now) : 0;
  const bool cut = share >= std::max(kCutShare, usual_share_ + kAbruptness) && !same_edges(now);
  usual_share_ = cut ? 0 : std::max(share, kForgetting * usual_share_);
  last_ = now;
  started_ = true;
  return cut;
}

}  // namespace fastpose
