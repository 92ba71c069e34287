// The ground stage's constants, chosen on motion capture under simulated detectors and on real video.
#pragma once

namespace fastpose::ground {

// Rays, in metres and seconds.
inline constexpr float kStrayKeypoint = 0.2f;   ///< A keypoint this far from the tracked body counts half.
inline constexpr float kRayReach = 0.1f;        ///< How far each way the rays are smoothed.
inline constexpr float kDistanceReach = 0.35f;  ///< The same for the pelvis's distance.

// Contacts. A limit of speed is a constant, plus shares of the pelvis's speed and of a pixel's size.
inline constexpr float kStillAcross = 0.12f;  ///< m/s.
inline constexpr float kStillAcrossPerSpeed = 0.2f;
inline constexpr float kStillAlong = 0.38f;  ///< m/s, along the line of sight.
inline constexpr float kStillAlongPerSpeed = 0.4f;
inline constexpr float kSharedDepthShare = 0.05f;  ///< Of a squared speed in depth that both sides share.
inline constexpr float kStillPixels = 8;           ///< Pixels a second.
inline constexpr float kShortestStance = 0.15f;    ///< Seconds, for someone who moves slowly.
inline constexpr float kStancePerSpeed = 0.4f;     ///< s/m.
/// What the speed in one frame counts for, beside that over a stance.
inline constexpr float kSuddenShare = 0.26f;
/// The power to which the odds of the lifter's own contacts are raised.
inline constexpr float kLifterSay = 1;
inline constexpr float kHighestFoot = 0.3f;   ///< Metres above the lowest support.
inline constexpr float kHighestHand = 0.25f;  ///< The same for hands, knees and the rest.
inline constexpr float kSlowestBelt = 0.3f;   ///< m/s.
inline constexpr float kSlowestGlide = 0.4f;  ///< m/s.
inline constexpr float kDriftReach = 1.2f;    ///< Seconds each way in which the ground's velocity is found.
inline constexpr float kLeastFall = 0.45f;    ///< The share of gravity at which a body may be in flight.
inline constexpr float kSureFall = 0.75f;

// The fit's standard deviations, in metres unless it says otherwise.
inline constexpr float kRaySigma = 0.017f;
inline constexpr float kHipRayShare = 1.3f;    ///< Times that for hips,
inline constexpr float kFootRayShare = 1.5f;   ///< and for heels and toes.
inline constexpr float kShapeSigma = 0.03f;    ///< Across the line of sight, for a lifter's sigma of 0.1.
inline constexpr float kDoubtShare = 0.5f;     ///< How much of it follows that sigma.
inline constexpr float kDepthShare = 0.36f;    ///< The weight in depth, over that across.
inline constexpr float kPlaceShare = 0.15f;    ///< Of the lifted distance.
inline constexpr float kBoneSigma = 0.008f;    ///< A link's length.
inline constexpr float kLimbSigma = 0.05f;     ///< A link's whole vector: in a limb,
inline constexpr float kFootSigma = 0.008f;    ///< within a foot,
inline constexpr float kGirdleSigma = 0.025f;  ///< across the hips or the shoulders,
inline constexpr float kTrunkSigma = 0.06f;    ///< and from hip to shoulder.
inline constexpr float kPinSigma = 0.025f;     ///< m/s.
inline constexpr float kSoleGrip = 0.5f;       ///< The weight of a heel's or a toe's pin, over an ankle's.
inline constexpr float kSmoothSigma = 14;      ///< m/s^2, of a correction.
inline constexpr float kSurgeSigma = 1.8f;     ///< m/s^2, of the centre of mass in depth.
inline constexpr float kFallSigma = 1.5f;      ///< m/s^2, from gravity in flight.
inline constexpr float kFloorSigma = 0.02f;
inline constexpr float kUnderFloorSigma = 0.008f;
inline constexpr float kSoleReach = 0.05f;  ///< A planted heel or toe this high is half drawn to the floor.
inline constexpr float kLowerSoleReach = 0.08f;  ///< The same for the lower of the two.

// The floor.
inline constexpr float kLeastStep = 0.1f;            ///< Metres. Stairs rise by 0.15 to 0.2.
inline constexpr float kDepthErrorShare = 0.15f;     ///< Of a stride.
inline constexpr float kLooseFooting = 0.05f;        ///< The weight of a lowest point that is not planted.
inline constexpr float kFloorMemory = 1.1f;          ///< Seconds, for someone who stays in one place.
inline constexpr float kFloorMemoryPerSpeed = 0.7f;  ///< s/m.

// The vertical.
inline constexpr float kUsualPitch = 5;      ///< Degrees below the horizon.
inline constexpr float kWideStance = 0.45f;  ///< Metres between the feet at which balance counts a quarter.
inline constexpr float kPathSeconds = 2;
inline constexpr float kShortestPath = 0.4f;  ///< Metres.
inline constexpr float kFullPath = 2.f;

/// In degrees: a cue's lasting error, and the misfit at which one observation of it counts half.
struct Trust {
  float sigma, tolerance;
};

inline constexpr Trust kRollTrust{.sigma = 2.5f, .tolerance = 5};
inline constexpr Trust kPitchTrust{.sigma = 17, .tolerance = 25};
inline constexpr Trust kLifterAcrossTrust{.sigma = 3, .tolerance = 12};
inline constexpr Trust kLifterAlongTrust{.sigma = 4, .tolerance = 12};
inline constexpr Trust kBalanceAcrossTrust{.sigma = 3, .tolerance = 8};
inline constexpr Trust kBalanceAlongTrust{.sigma = 4, .tolerance = 8};
inline constexpr Trust kTrunkAcrossTrust{.sigma = 8, .tolerance = 12};
inline constexpr Trust kTrunkAlongTrust{.sigma = 14, .tolerance = 12};
inline constexpr Trust kGirdlesTrust{.sigma = 5, .tolerance = 10};
inline constexpr Trust kFeetTrust{.sigma = 5, .tolerance = 10};
inline constexpr Trust kRestTrust{.sigma = 2.4f, .tolerance = 12};
inline constexpr Trust kPathTrust{.sigma = 1, .tolerance = 5};

// The lens.
inline constexpr float kStrideGain = 1.09f;   ///< True strides over lifted ones, in depth.
inline constexpr float kStrideSigma = 0.15f;  ///< The lasting error of that, as a share.

// Live tracking. Memories are in seconds.
inline constexpr float kJitterASecond = 0.03f;    ///< Metres of jitter that are smoothed over a second.
inline constexpr float kLooseningJitter = 0.04f;  ///< Metres at which squared speeds count half.
inline constexpr float kSpeedMemory = 0.03f;
/// Scales squared speeds, which are noisier without later frames.
inline constexpr float kLiveMotionShare = 0.6f;
inline constexpr float kPlantingMemory = 0.02f;
inline constexpr float kDriftMemory = 0.5f;
inline constexpr float kDriftWidth = 1.f;  ///< m/s.
inline constexpr float kWalkingDistanceMemory = 0.5f;
inline constexpr float kRestingDistanceMemory = 8;
inline constexpr float kDistanceTolerance = 0.05f;  ///< The misfit, as a share, that halves those two.
inline constexpr float kLiveFloorMemory = 0.35f;
inline constexpr float kLiveLooseFooting = 0.15f;
inline constexpr float kReleaseMemory = 0.05f;  ///< Of an offset that no longer holds anything.
inline constexpr float kShiftMemory = 0.012f;
inline constexpr float kFarthestShift = 0.02f;  ///< Metres across the picture, of the body towards its feet.
inline constexpr float kMostBendShare = 0.15f;  ///< Of a limb's bend.
inline constexpr float kSinkAllowed = 0.01f;    ///< Metres.
inline constexpr float kHoldMemory = 1.5f;
inline constexpr float kLongestOffset = 0.055f;  ///< Metres.

// The background, in brightness from 0 to 1.
inline constexpr float kLeastCornerness = 0.015f;
inline constexpr float kLeastTexture = 0.002f;
inline constexpr float kMismatchPerTexture = 2;

}  // namespace fastpose::ground
