#include "runtime/pipeline.hpp"

#include "capi/boundary.hpp"

using namespace fastpose;

struct fastpose_pipeline {
  Pipeline engine;
  std::optional<capi::Reader> reader;  ///< In place of a front end.
  std::vector<Detection> given;
};

namespace {

static_assert(sizeof(fastpose_frame) == sizeof(Pipeline::Frame));

std::optional<Image> image_of(const fastpose_image& frame, const Camera& camera) {
  const int channels = frame.format == FASTPOSE_GREY ? 1 : 3;
  const bool known = channels == 1 || frame.format == FASTPOSE_RGB || frame.format == FASTPOSE_BGR;
  if (!known || !frame.data || frame.width != static_cast<int>(camera.width) ||
      frame.height != static_cast<int>(camera.height) || frame.stride < Index{frame.width} * channels)
    return std::nullopt;
  return Image{frame.data, frame.width, frame.height, channels, frame.stride, frame.format == FASTPOSE_BGR};
}

/// Pictures whose lens is not given come from a phone or a webcam.
fastpose_options for_pictures(fastpose_options options) {
  if (!capi::has_default_lens(options)) return options;
  const double diagonal = std::hypot(double{options.camera.width}, double{options.camera.height});
  std::ranges::fill(options.camera.focal, static_cast<float>(capi::kUsualFocalRatio * diagonal));
  options.focal_sigma = capi::kGuessedFocalSigma;
  return options;
}

std::unique_ptr<FrontEnd> open(const fastpose_model& model, const fastpose_options& options) {
  require(options.follow_people >= 0, "follow_people must not be negative, got ", options.follow_people);
  require(options.threads >= 0, "threads must not be negative, got ", options.threads);
  FrontEndOptions chosen{.room = options.max_people,
                         .bounded = options.bounded != 0,
                         .threads = std::max(options.threads, 1),
                         .up = {options.up[0], options.up[1], options.up[2]}};
  if (options.follow_people > 0) chosen.most_people = options.follow_people;
  return capi::front_end_of(model).open(capi::camera_of(options), chosen);
}

fastpose_estimates view(const Pipeline::Finished& finished) {
  return {.frame_count = finished.frames.size(),
          .rows = finished.poses.size(),
          .frames = reinterpret_cast<const fastpose_frame*>(finished.frames.data()),
          .poses = reinterpret_cast<const fastpose_pose*>(finished.poses.data()),
          .ids = finished.ids.data(),
          .keypoints = reinterpret_cast<const float*>(finished.keypoints.data())};
}

fastpose_status update(fastpose_pipeline& pipeline, const Image& frame, const fastpose_people* people,
                       double seconds) {
  if (!pipeline.reader) return capi::status_of(pipeline.engine.update(frame, seconds));
  if (const fastpose_status status = pipeline.reader->check(people)) return status;
  pipeline.given.assign(people->count, {});
  for (int row = 0; row < people->count; ++row)
    if (const fastpose_status status = pipeline.reader->read(*people, row, pipeline.given[row]))
      return status;
  return capi::status_of(pipeline.engine.update(frame, seconds, pipeline.given));
}

}  // namespace

fastpose_status fastpose_pipeline_create(const fastpose_model* front_end, const fastpose_model* lifter,
                                         const fastpose_options* options, fastpose_pipeline** pipeline) {
  return capi::create(pipeline, lifter && options, [&] {
    require_room(options->max_people);
    const fastpose_options chosen = front_end ? for_pictures(*options) : *options;
    fastpose_pipeline made{
        Pipeline(front_end ? open(*front_end, chosen) : nullptr, capi::lifter_of(*lifter, chosen),
                 {.max_people = options->max_people, .look_ahead = options->look_ahead != 0}),
        front_end ? std::nullopt : std::optional(capi::Reader(*options)),
        {}};
    made.given.reserve(front_end ? 0 : options->max_people);
    return made;
  });
}

void fastpose_pipeline_free(fastpose_pipeline* pipeline) { delete pipeline; }

fastpose_status fastpose_pipeline_use_dictionary(fastpose_pipeline* pipeline,
                                                 const fastpose_model* dictionary) try {
  if (!pipeline || !dictionary) return FASTPOSE_NULL_ARGUMENT;
  pipeline->engine.use_dictionary(DictionaryLifter(dictionary->file));
  return FASTPOSE_OK;
} catch (...) {
  return capi::caught();
}

fastpose_status fastpose_pipeline_prime(fastpose_pipeline* pipeline, fastpose_next_frame next,
                                        void* user) try {
  if (!pipeline || !next) return FASTPOSE_NULL_ARGUMENT;
  pipeline->engine.prime([&]() -> std::optional<Image> {
    fastpose_image frame{};
    if (!next(user, &frame)) return std::nullopt;
    const std::optional<Image> image = image_of(frame, pipeline->engine.camera());
    require(image.has_value(), fastpose_message(FASTPOSE_BAD_IMAGE));
    return image;
  });
  return FASTPOSE_OK;
} catch (...) {
  return capi::caught();
}

fastpose_status fastpose_pipeline_update(fastpose_pipeline* pipeline, const fastpose_image* frame,
                                         const fastpose_people* people, double seconds,
                                         fastpose_estimates* estimates) try {
  if (!pipeline || !estimates) return FASTPOSE_NULL_ARGUMENT;
  *estimates = {};
  if (frame ? !frame->data : !pipeline->reader) return FASTPOSE_NULL_ARGUMENT;
  const std::optional<Image> image = frame ? image_of(*frame, pipeline->engine.camera()) : Image{};
  if (!image) return FASTPOSE_BAD_IMAGE;
  if (const fastpose_status status = update(*pipeline, *image, people, seconds)) return status;
  *estimates = view(pipeline->engine.finished());
  return FASTPOSE_OK;
} catch (...) {
  return capi::caught();
}

fastpose_status fastpose_pipeline_finish(fastpose_pipeline* pipeline, fastpose_estimates* estimates) try {
  if (!pipeline) return FASTPOSE_NULL_ARGUMENT;
  if (estimates) *estimates = {};
  pipeline->engine.finish();
  if (estimates) *estimates = view(pipeline->engine.finished());
  return FASTPOSE_OK;
} catch (...) {
  return capi::caught();
}

fastpose_status fastpose_estimate(fastpose_pipeline* pipeline, const fastpose_image* frame, double seconds,
                                  fastpose_pose* poses, int64_t* ids, int* count) try {
  if (!pipeline || !poses || !ids || !count) return FASTPOSE_NULL_ARGUMENT;
  *count = 0;
  require(!pipeline->engine.looks_ahead(), "a pipeline that looks ahead takes fastpose_pipeline_update");
  fastpose_estimates estimates;
  if (const fastpose_status status = fastpose_pipeline_update(pipeline, frame, nullptr, seconds, &estimates))
    return status;
  std::copy_n(estimates.poses, estimates.rows, poses);
  std::copy_n(estimates.ids, estimates.rows, ids);
  *count = static_cast<int>(estimates.rows);
  return FASTPOSE_OK;
} catch (...) {
  return capi::caught();
}
