#include "kernels/vision/background_subtractor.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "kernels/vision/ground_shadow.hpp"
#include "kernels/vision/scene_change.hpp"

namespace fastpose {
namespace {

constexpr int kLongestDisturbance = 8;  ///< Frames.
constexpr int kStillFrames = 3;
constexpr std::size_t kMostSamples = 48;
constexpr int kSmallestBlob = 12;  ///< Pixels.
/// An edge is measured between this many pixels on each side of it, past those that it blurs.
constexpr int kDepth = 3, kBlur = 2;

int checked_side(int pixels) {
  require(pixels >= 1 && pixels <= kMaxMaskSide, "a frame's sides must be from 1 to ", kMaxMaskSide,
          " pixels, got ", pixels);
  return pixels;
}

/// The mean column of a blob's upper half, which is a person's trunk whatever lies at their feet.
float upper_middle(const Blob& blob) {
  float moment = 0, area = 0;
  for (const Run run : blob.runs)
    if (2 * run.y < blob.top + blob.bottom)
      moment += 0.5f * run.length() * (run.begin + run.end), area += run.length();
  return moment / area;
}

/// A frame's pixels, and a view of them that survives a move.
struct Sample {
  Matrix<std::uint8_t> pixels;
  Image image;

  explicit Sample(const Image& frame) : pixels(frame.height, frame.width * frame.channels), image(frame) {
    for (int y = 0; y < frame.height; ++y) std::copy_n(frame.row(y), pixels.cols, pixels.row(y));
    image.data = pixels.row(0);
    image.stride = pixels.cols;
  }
};

/// Up to kMostSamples evenly spaced frames of a video whose length is not known.
std::vector<Sample> spread(const FrameSource& source) {
  std::vector<Sample> kept;
  kept.reserve(kMostSamples + 1);
  for (Index index = 0, step = 1; const std::optional<Image> frame = source(); ++index) {
    if (index % step == 0) kept.emplace_back(*frame);
    if (kept.size() <= kMostSamples) continue;
    for (std::size_t i = 1; 2 * i < kept.size(); ++i) kept[i] = std::move(kept[2 * i]);
    kept.erase(kept.begin() + kMostSamples / 2 + 1, kept.end());
    step *= 2;
  }
  return kept;
}

/// Each byte's median over at most 255 frames, found bit by bit so that the loops vectorise.
Matrix<std::uint8_t> median_of(std::span<const Image> frames) {
  const Index length = frames[0].width * frames[0].channels;
  const auto half = static_cast<std::uint8_t>(frames.size() / 2);
  Matrix<std::uint8_t> median(frames[0].height, length);
  Buffer<std::uint8_t> counts(length);
  for (int y = 0; y < median.rows; ++y)
    for (std::uint8_t bit = 128; bit; bit >>= 1) {
      std::uint8_t* __restrict row = median.row(y), * __restrict below = counts.data();
      std::fill_n(below, length, 0);
      for (const Image& frame : frames) {
        const std::uint8_t* values = frame.row(y);
        for (Index x = 0; x < length; ++x) below[x] += values[x] < static_cast<std::uint8_t>(row[x] | bit);
      }
      for (Index x = 0; x < length; ++x) row[x] |= below[x] <= half ? bit : 0;
    }
  return median;
}

}  // namespace

BackgroundSubtractor::BackgroundSubtractor(int width, int height)
    : width_(checked_side(width)),
      height_(checked_side(height)),
      background_(width, height),
      filter_(width, height),
      mask_(height, BackgroundModel::padded(width)),
      still_(mask_),
      finder_(width, height),
      still_finder_(width, height) {}

void BackgroundSubtractor::prime(const FrameSource& source) {
  const std::vector<Sample> samples = spread(source);
  require(!samples.empty(), "priming needs at least one frame");
  std::vector<Image> frames;
  for (const Sample& sample : samples) {
    frames.push_back(sample.image);
    require(sample.image.channels == frames[0].channels, "the frames mix grey and colour");
  }
  const Matrix<std::uint8_t> median = median_of(frames);
  background_.reset({median.row(0), width_, height_, frames[0].channels, median.cols, frames[0].bgr});
  started_ = true;
  // The median holds anyone who stayed put for most of the time; frames without them heal that. Going
  // backwards leaves the scene as it is at the start.
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) apply(*frame, INT32_MAX);
}

void BackgroundSubtractor::apply(const Image& frame, int patience) noexcept {
  const SceneChange change = started_ ? measure_change(frame, background_) : SceneChange{};
  disturbed_frames_ = change.disturbed ? disturbed_frames_ + 1 : 0;
  if (!started_ || change.disturbed) {
    if (!std::exchange(started_, true) || has_relearnt()) background_.reset(frame);
    std::ranges::fill(mask_.values, 0);
    blobs_ = {};
    return;
  }
  background_.classify(frame, change, mask_.view(), filter_.evidence());
  filter_.apply(mask_.view());
  blobs_ = finder_.find(mask_.view(), kSmallestBlob);
  bool changed = heal(frame, patience);
  for (const Blob& blob : blobs_) changed |= erase_ground_shadow(frame, background_, blob, mask_.view());
  if (changed) blobs_ = finder_.find(mask_.view(), kSmallestBlob);
}

void BackgroundSubtractor::keep(const Blob& blob) noexcept {
  for (const Run run : blob.runs)
    for (std::int32_t& frames : std::span(&background_.stillness(run.y, run.begin), run.length()))
      frames = std::min(frames, kStillFrames);
}

Blob BackgroundSubtractor::regather(const Image& frame, const Blob& blob) noexcept {
  const View<std::uint8_t> evidence = filter_.evidence();
  std::ranges::fill(evidence.span(), 0);
  const int reach = std::max(blob.width(), blob.height());
  const int left = std::max(blob.left - reach / 2, 0), right = std::min(blob.right + reach / 2, width_);
  for (int y = std::max(blob.top - reach, 0); y < std::min(blob.bottom + reach, height_); ++y)
    background_.mark_faint(frame, y, left, right, evidence.row(y));
  filter_.apply(still_.view());
  Blob largest;
  for (const Blob& other : still_finder_.find(still_.view(), blob.area))
    if (other.is_near(blob, 0) && other.area > largest.area) largest = other;
  return largest;
}

void BackgroundSubtractor::cover(const Blob& blob) noexcept {
  for (const Run run : blob.runs) std::fill_n(&mask_(run.y, run.begin), run.length(), 255);
}

/// Judges the still parts of the mask, which a band of moving pixels parts from the person who left them.
bool BackgroundSubtractor::heal(const Image& frame, int patience) {
  std::ranges::fill(still_.values, 0);
  for (const Blob& blob : blobs_)
    for (const auto [y, begin, end] : blob.runs) {
      const std::int32_t* frames = background_.stillness.row(y);
      std::uint8_t* __restrict still = still_.row(y);
      for (int x = begin; x < end; ++x) still[x] = frames[x] >= kStillFrames;
    }
  bool healed = false;
  for (const Blob& blob : still_finder_.find(still_.view(), kSmallestBlob)) {
    int expired = 0;
    for (const auto [y, begin, end] : blob.runs)
      for (int x = begin; x < end; ++x) expired += background_.stillness(y, x) >= patience;
    if (expired < 0.95 * blob.area && !is_ghost(frame, blob)) continue;
    for (const auto [y, begin, end] : blob.runs)
      for (int x = begin; x < end; ++x) background_.adopt(frame, x, y), mask_(y, x) = 0;
    healed = true;
  }
  return healed;
}

auto BackgroundSubtractor::examine_side(const Image& frame, const Blob& blob, int outwards) const -> Side {
  Side side;
  for (const Run run : blob.runs) {
    const int edge = outwards < 0 ? run.begin : run.end - 1, farthest = edge + outwards * (kBlur + kDepth);
    const bool outside = farthest < 0 || farthest >= width_;
    side.cut_off += outside;
    if (outside || mask_(run.y, edge + outwards * (kBlur + 1))) continue;
    Vec3 in_frame, in_background;
    for (int i = 0; i < kDepth; ++i) {
      const int in = edge - outwards * std::min(i + 1, run.length() / 2), out = farthest - outwards * i;
      in_frame += colour_at(frame, in, run.y) - colour_at(frame, out, run.y);
      in_background += background_.colour(in, run.y) - background_.colour(out, run.y);
    }
    side.ghostly += norm(in_background) > 1.5f * norm(in_frame);
    side.solid += norm(in_frame) > 1.5f * norm(in_background);
  }
  return side;
}

bool BackgroundSubtractor::has_relearnt() const noexcept {
  return disturbed_frames_ > 0 && disturbed_frames_ % kLongestDisturbance == 0;
}

bool BackgroundSubtractor::is_solid(const Image& frame, const Blob& blob) const noexcept {
  return std::ranges::all_of(std::array{-1, 1}, [&](int outwards) {
    const Side side = examine_side(frame, blob, outwards);
    return 3 * side.solid >= blob.height() - side.cut_off && side.solid >= 1.5f * side.ghostly;
  });
}

bool BackgroundSubtractor::is_ghost(const Image& frame, const Blob& blob) const {
  if (blob.width() + 2 * (kBlur + kDepth) > width_) return false;
  // One side is not enough: while someone overlaps the place that they leave, they have such a side too.
  for (const int outwards : {-1, 1}) {
    const Side side = examine_side(frame, blob, outwards);
    if (3 * side.ghostly < blob.height() - side.cut_off || side.ghostly < 2 * side.solid) return false;
  }
  // Clothes that match the background beside them look the same, so a person's pieces are left alone.
  return std::ranges::none_of(blobs_, [&](const Blob& other) {
    return other.area > 3 * Index{blob.area} && other.is_near(blob, other.height() / 4) &&
           std::abs(upper_middle(other) - 0.5f * (blob.left + blob.right)) < other.height() / 4;
  });
}

}  // namespace fastpose
