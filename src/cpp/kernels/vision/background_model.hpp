#pragma once

#include <array>

#include "base/geometry.hpp"
#include "base/image.hpp"

namespace fastpose {

/// How a whole frame differs from the background.
struct SceneChange {
  Vec3 gain{1, 1, 1};      ///< Of each stored channel: exposure, white balance and the room's light.
  float noise = 0;         ///< The typical squared distance that is left.
  bool disturbed = false;  ///< The camera moved, or the light changed past what a gain explains.
};

/// What `BackgroundModel::classify` says of a pixel. A sum of nine keeps the two counts apart.
enum Evidence : std::uint8_t {
  kDarkened = 0x10,  ///< Much darker with the same hue: shadow, or clothes of the background's hue.
  kCovered = 0x11,   ///< No change of light explains it.
};

/// The least distance, in grey levels over three channels, at which clothes can be told from the background.
inline constexpr float kFaintDistance = 13;

/// A pixel's channels in the order stored; grey gives three equal ones.
inline Vec3 colour_at(const Image& image, int x, int y) {
  const std::uint8_t* p = image.row(y) + x * image.channels;
  const int step = image.channels / 3;
  return {static_cast<float>(p[0]), static_cast<float>(p[step]), static_cast<float>(p[2 * step])};
}

/// The empty scene: a running mean and variance for each pixel, which learn only where nothing covers it.
class BackgroundModel {
 public:
  /// The length of a row in every plane, and in the masks passed in: whole vectors, with two pixels spare.
  static Index padded(int width) { return round_up(width + 2, 64); }

  BackgroundModel(int width, int height);

  /// Forgets everything and takes `frame` as the background.
  void reset(const Image& frame) noexcept;
  /// Takes one pixel of `frame` as the background.
  void adopt(const Image& frame, int x, int y) noexcept;
  /// Writes each pixel's `Evidence`, or 0, and learns where that and `last_mask` are both clear.
  void classify(const Image& frame, const SceneChange& change, View<const std::uint8_t> last_mask,
                View<std::uint8_t> evidence) noexcept;

  /// Writes kCovered for the pixels of row `y`, from `begin` to `end`, that differ even faintly. It
  /// writes 0 for the others, and for the rest of the vectors that hold them.
  void mark_faint(const Image& frame, int y, int begin, int end, std::uint8_t* evidence) const noexcept;

  Vec3 colour(int x, int y) const { return {mean_[0](y, x), mean_[1](y, x), mean_[2](y, x)}; }
  /// For a pixel that differs from the background, the frames for which it has kept its new colour.
  Matrix<std::int32_t> stillness;

 private:
  template <int kChannels>
  void classify_row(const Image& frame, int y, const SceneChange& change, const std::uint8_t* last_mask,
                    std::uint8_t* evidence);

  int width_, height_, frames_ = 0;
  std::array<Matrix<float>, 3> mean_;
  Matrix<float> variance_;           ///< Of the distance over all three channels.
  Matrix<std::int32_t> new_colour_;  ///< Packed.
};

}  // namespace fastpose
