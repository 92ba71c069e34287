#include "kernels/vision/background_model.hpp"

#include <algorithm>

#include "kernels/vision/pixels.hpp"

namespace fastpose {
namespace {

using namespace simd;

// Distances are in grey levels over three channels.
constexpr float kLeastDistance = 16, kStillDistance = 24, kLeastHueDistance = 5.5f;
constexpr float kDeviations = 3;
constexpr float kContrast = 0.04f;  ///< The share of a pixel's brightness by which it may also vary.
// Shares of the way to the new value, each frame.
constexpr float kLearningRate = 0.02f, kShadeRate = 0.002f;
constexpr float kFlickerShare = 0.05f;  ///< How much a changed pixel counts towards the variance.
// Brightness over the background's.
constexpr float kDeepestShadow = 0.48f, kFaintShadow = 0.82f, kBrightest = 1.15f;
/// How far a hue may turn, in radians; and more for a deep shadow, where light of another colour is left.
constexpr float kHueTolerance = 0.06f, kShadowTint = 0.12f;

constexpr float square(float x) { return x * x; }

struct Colours {
  Floats c[3];

  Colours operator-(const Colours& o) const { return {c[0] - o.c[0], c[1] - o.c[1], c[2] - o.c[2]}; }
  Floats dot(const Colours& o) const { return c[0] * o.c[0] + c[1] * o.c[1] + c[2] * o.c[2]; }
  Floats squared() const { return dot(*this); }
};

template <int kChannels>
Colours unpack(Ints packed) {
  const auto plane = [&](int c) { return convert<float>(channel(packed, c % kChannels)); };
  return {plane(0), plane(1), plane(2)};
}

}  // namespace

BackgroundModel::BackgroundModel(int width, int height)
    : stillness(height, padded(width)),
      width_(width),
      height_(height),
      variance_(height, stillness.cols),
      new_colour_(stillness) {
  mean_.fill(variance_);
}

void BackgroundModel::reset(const Image& frame) noexcept {
  frames_ = 1;
  std::ranges::fill(variance_.values, 0.f);
  std::ranges::fill(new_colour_.values, 0);
  for (int y = 0; y < height_; ++y)
    for (int x = 0; x < width_; ++x) adopt(frame, x, y);
}

void BackgroundModel::adopt(const Image& frame, int x, int y) noexcept {
  const Vec3 seen = colour_at(frame, x, y);
  mean_[0](y, x) = seen.x, mean_[1](y, x) = seen.y, mean_[2](y, x) = seen.z;
  stillness(y, x) = 0;
}

void BackgroundModel::classify(const Image& frame, const SceneChange& change,
                               View<const std::uint8_t> last_mask, View<std::uint8_t> evidence) noexcept {
  frames_ = std::min(frames_ + 1, 1000);
  const auto row =
      frame.channels == 1 ? &BackgroundModel::classify_row<1> : &BackgroundModel::classify_row<3>;
  for (int y = 0; y < height_; ++y) (this->*row)(frame, y, change, last_mask.row(y), evidence.row(y));
}

void BackgroundModel::mark_faint(const Image& frame, int y, int begin, int end,
                                 std::uint8_t* evidence) const noexcept {
  for (int x = begin - begin % kPixels; x < end; x += kPixels) {
    const std::uint8_t* pixels = frame.row(y) + x * frame.channels;
    const int count = std::min(kPixels, width_ - x);
    const Colours seen = frame.channels == 1 ? unpack<1>(load_pixels<1>(pixels, count))
                                             : unpack<3>(load_pixels<3>(pixels, count));
    const Colours mean{load(&mean_[0](y, x)), load(&mean_[1](y, x)), load(&mean_[2](y, x))};
    const Ints column = iota<std::int32_t>() + x;
    const Ints differs =
        ((seen - mean).squared() > square(kFaintDistance)) & (column >= begin) & (column < end);
    store(evidence + x, convert<std::uint8_t>(differs & int{kCovered}));
  }
}

template <int kChannels>
void BackgroundModel::classify_row(const Image& frame, int y, const SceneChange& change,
                                   const std::uint8_t* last_mask, std::uint8_t* evidence) {
  // A new frame is seldom in any cache.
  const std::uint8_t *const pixels = frame.row(y), *const later = frame.row(std::min(y + 2, height_ - 1));
  float* const planes[3] = {mean_[0].row(y), mean_[1].row(y), mean_[2].row(y)};
  float* const variances = variance_.row(y);
  std::int32_t *const colours = new_colour_.row(y), *const ages = stillness.row(y);
  const float gain[3] = {change.gain.x, change.gain.y, change.gain.z}, noise = std::max(change.noise, 1.f);
  const float rate = std::max(kLearningRate, 1.f / frames_);
  for (int x = 0, width = width_; x < width; x += kPixels) {
    const int count = std::min(kPixels, width - x);
    __builtin_prefetch(later + x * kChannels);
    const Ints packed = load_pixels<kChannels>(pixels + x * kChannels, count);
    const Colours seen = unpack<kChannels>(packed);
    Colours mean, expected;
    for (int c = 0; c < 3; ++c) {
      mean.c[c] = gain[c] * load(planes[c] + x) + 1e-9f;  // Black would decay into slow denormal numbers.
      expected.c[c] = min(mean.c[c], splat(255.f));
    }
    const Colours difference = seen - expected;
    const Floats distance = difference.squared(), brightness = expected.squared() + 1.f;
    const Floats variance = load(variances + x), spread = square(kDeviations) * max(variance, splat(noise));
    const Floats limit = spread + square(kLeastDistance) + square(kContrast) * brightness;
    const Ints changed = distance > limit, clear = load_pixels<1>(last_mask + x, kPixels) == 0;
    Floats step = clear ? splat(rate) : Floats{};
    const Floats variance_step = changed ? kFlickerShare * step : step;
    store(variances + x, variance + variance_step * (min(distance, limit) + 1e-3f - variance));

    // Someone whose clothes match the background would otherwise melt into it within seconds.
    step = distance > square(kFaintDistance) + 2 * noise ? min(step, splat(kShadeRate)) : step;

    Ints verdict = {};
    if (any(changed)) {
      // Horprasert, Harwood and Davis (1999): light scales a colour and leaves its direction alone.
      const Floats along = seen.dot(expected), scale = along / brightness, length = seen.squared();
      const Floats tolerance = 0.3f * spread + square(kLeastHueDistance) + square(kHueTolerance) * length +
                               square(kShadowTint) * distance;
      const Ints same_hue = length - scale * along < tolerance;
      const Ints relit = same_hue & (scale > kDeepestShadow) & (scale < kBrightest);
      verdict = changed & (relit ? (scale < kFaintShadow) & int{kDarkened} : splat<int>(kCovered));
      step = changed ? (relit & clear ? splat(kShadeRate) : Floats{}) : step;

      const Ints earlier = load(colours + x);
      const Ints still = (seen - unpack<kChannels>(earlier)).squared() < spread + square(kStillDistance);
      store(colours + x, still ? earlier : packed);
      store(ages + x, still & changed & min(load(ages + x) + 1, splat(1 << 30)));
    }
    store(evidence + x, convert<std::uint8_t>(verdict));
    for (int c = 0; c < 3; ++c) store(planes[c] + x, mean.c[c] + step * (seen.c[c] - mean.c[c]));
  }
}

}  // namespace fastpose
