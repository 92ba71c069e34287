#include "runtime/front_ends/silhouette/silhouette_features.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/require.hpp"

namespace fastpose {
namespace {

constexpr int kSide = Patch::kSide;

/// One axis of a resampling with a box filter that spans two pixels of the coarser image.
struct Axis {
  Axis(float centre, float length)
      : scale(kSide / length), origin(centre - length / 2), reach(std::max(scale, 1.f)) {}

  float to_patch(int position) const { return (position - origin) * scale; }
  /// The share of patch pixel i's filter that lies in [from, to).
  float share(int i, float from, float to) const {
    return std::max(std::min(to, i + 0.5f + reach) - std::max(from, i + 0.5f - reach), 0.f) * (0.5f / reach);
  }

  float scale, origin, reach;
};

}  // namespace

Patch::Patch(const Blob& blob) noexcept {
  double moment = 0;
  for (const Run run : blob.runs) moment += 0.5 * run.length() * (run.begin + run.end);
  centre = {static_cast<float>(moment / blob.area), 0.5f * (blob.top + blob.bottom)};
  const float width = 2 * std::max(centre.x - blob.left, blob.right - centre.x), height = blob.height();
  size = kMargin * Vec2{std::max(width, height / 2), height};

  const Axis across(centre.x, size.x), down(centre.y, size.y);
  alignas(kAlignment) float cover[kSide][kSide] = {}, row[kSide];
  for (const Run run : blob.runs) {
    const float left = across.to_patch(run.begin), right = across.to_patch(run.end);
    for (int x = 0; x < kSide; ++x) row[x] = across.share(x, left, right);
    const float top = down.to_patch(run.y), bottom = down.to_patch(run.y + 1);
    const int end = std::min(static_cast<int>(bottom + down.reach + 0.5f), kSide);
    for (int y = std::max(static_cast<int>(top - down.reach + 0.5f), 0); y < end; ++y) {
      const float share = down.share(y, top, bottom);
      for (int x = 0; x < kSide; ++x) cover[y][x] += share * row[x];
    }
  }
  for (int y = 0; y < kSide; ++y)
    for (int x = 0; x < kSide; ++x) pixels[y * kSide + x] = static_cast<int>(255 * cover[y][x] + 0.5f);
}

Patch Patch::mirrored() const noexcept {
  Patch image = *this;
  for (auto row = image.pixels.begin(); row != image.pixels.end(); row += kSide)
    std::reverse(row, row + kSide);
  return image;
}

SilhouetteFeatures SilhouetteFeatures::read(const ModelFile& transformer) {
  const auto flag = [&](const char* name) {
    return transformer.has(name) && transformer.integer(name, 0, 1) == 1;
  };
  const SilhouetteFeatures features{.hog = read_hog_options(transformer, 5),
                                    .grid = static_cast<int>(transformer.integer("grid", 0, kSide)),
                                    .with_travel = flag("travel"),
                                    .with_vantage = flag("vantage")};
  require(std::popcount<unsigned>(features.grid) <= 1, "grid must be 0 or a power of two, got ",
          features.grid);
  return features;
}

void Travel::describe(float* features) const noexcept {
  // These weigh about as much as the chief variations of the shape.
  constexpr float kHeadingWeight = 0.12f, kSpeedWeight = 0.08f;
  constexpr float kFastest = 3;  // Metres a second.
  features[0] = kHeadingWeight * heading.x;
  features[1] = kHeadingWeight * heading.y;
  features[2] = kSpeedWeight * std::min(speed, kFastest);
}

void Vantage::describe(float* features) const noexcept {
  constexpr float kWeight = 0.3f, kWidest = 1.2f;
  const float nearness = std::min(span, kWidest);
  features[0] = kWeight * std::sin(dip);
  features[1] = kWeight / 2 * nearness;
  features[2] = kWeight * std::sin(dip) * nearness;
}

void SilhouetteFeatures::describe(const Patch& patch, Vantage vantage, const Travel& travel,
                                  float* features) const noexcept {
  if (with_vantage) vantage.describe(features + shape_size());
  if (with_travel) travel.describe(features + size() - Travel::kFeatures);
  pyramid_hog({patch.pixels.data(), kSide, kSide, 1, kSide}, {0, 0, kSide, kSide}, hog, features);
  // Roots make Euclidean distances Hellinger's, under which a short edge still counts.
  const float scale = 1 / std::sqrt(static_cast<float>(hog.size()));
  for (float& value : std::span(features, hog.size())) value = std::sqrt(scale * std::max(value, 0.f));
  features += hog.size();

  for (int row = 0; row < grid; ++row) {
    const int cell = kSide / grid;
    int columns[kSide] = {};
    for (int y = row * cell; y < (row + 1) * cell; ++y)
      for (int x = 0; x < kSide; ++x) columns[x] += patch.pixels[y * kSide + x];
    for (const int* first = columns; first < columns + kSide; first += cell)
      *features++ = std::accumulate(first, first + cell, 0) * (1.f / (255 * cell * kSide));
  }
  *features = 0.4f * std::log(patch.size.x / patch.size.y);
}

}  // namespace fastpose
