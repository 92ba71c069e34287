#pragma once

#include "fitting/regress/posterior.hpp"

namespace fastpose {

/// Appends to `next` the best few basis functions that `current` lacks and that each would add more than
/// `least_gain` to the log evidence of `posterior`, which is that of `current`.
void recruit(const Design& design, const Hyperparameters& current, const Posterior& posterior,
             double least_gain, Hyperparameters& next);

}  // namespace fastpose
