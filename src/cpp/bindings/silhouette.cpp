#include "bindings/arrays.hpp"
#include "fitting/training/pose_variation.hpp"
#include "runtime/front_ends/silhouette/silhouette_pose.hpp"

using namespace fastpose;

namespace {

using Pixels = Array<std::uint8_t>;

/// Calls `use(index, patch)` for each mask that is not empty.
template <typename Use>
void for_each_patch(const Pixels& masks, Use use) {
  const Index count = masks.shape(0), rows = masks.shape(1), columns = masks.shape(2);
  require(std::max(rows, columns) <= kMaxMaskSide, "a mask's sides must be at most ", kMaxMaskSide,
          " pixels");
  without_gil([&] {
    std::vector<Run> runs;
    for (Index i = 0; i < count; ++i, runs.clear(), check_interrupt()) {
      find_runs({masks.data() + i * rows * columns, rows, columns}, columns, runs);
      if (!runs.empty()) use(i, Patch(Blob(runs)));
    }
  });
}

Array<float> describe(const ModelFile& transformer, const Pixels& masks) {
  const auto features = SilhouetteFeatures::read(transformer);
  Matrix<float> rows(masks.shape(0), features.size());
  for_each_patch(masks, [&](Index i, const Patch& patch) { features.describe(patch, {}, {}, rows.row(i)); });
  return to_numpy(std::move(rows));
}

template <typename Told>
Array<float> describe_told(const Array<float>& rows) {
  const auto told = records<Told>(rows);
  Matrix<float> features(std::ssize(told), Told::kFeatures);
  for (Index i = 0; i < features.rows; ++i) told[i].describe(features.row(i));
  return to_numpy(std::move(features));
}

Array<float> targets(const Pixels& masks, const Array<float>& points, const Array<float>& pixels) {
  const auto joints = records<Joints>(points);
  const auto seen = records<std::array<Vec2, kJoints>>(pixels);
  require(std::ssize(joints) == masks.shape(0) && seen.size() == joints.size(),
          "expected one pose for each mask");
  Matrix<float> rows(masks.shape(0), SilhouettePose::kFloats, NAN);
  for_each_patch(masks, [&](Index i, const Patch& patch) {
    std::copy_n(SilhouettePose::of(joints[i], seen[i], patch).values(), rows.cols, rows.row(i));
  });
  return to_numpy(std::move(rows));
}

Array<float> vary(const Array<float>& points, const Array<std::int64_t>& chosen, std::uint64_t seed) {
  const auto bodies = records<Body>(points);
  Random random(seed);
  Array<float> varied({chosen.size(), Index{kPoints}, Index{3}});
  Body* out = reinterpret_cast<Body*>(varied.mutable_data());
  for (const Index index : flat(chosen)) {
    require(index >= 0 && index < std::ssize(bodies), "there is no pose ", index);
    *out++ = vary_pose(bodies, index, random.chance(0.5), random);
  }
  return varied;
}

}  // namespace

PYBIND11_MODULE(silhouette, m) {
  m.def("describe", &describe);
  m.def("shape_size",
        [](const ModelFile& transformer) { return SilhouetteFeatures::read(transformer).shape_size(); });
  m.def("describe_travel", &describe_told<Travel>);
  m.def("describe_vantage", &describe_told<Vantage>);
  m.def("targets", &targets);
  m.def("vary", &vary);
}
