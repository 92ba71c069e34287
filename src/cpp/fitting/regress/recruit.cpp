#include "fitting/regress/recruit.hpp"

#include <algorithm>
#include <cmath>

#include "base/pairwise.hpp"

namespace fastpose {
namespace {

/// Wide kernels overlap, so many that each would help are together far too many. A step takes this number
/// and this share of the basis.
constexpr Index kLeastRecruits = 4;
constexpr double kRecruitShare = 0.04;

struct Offer {
  double alpha = 0, gain = 0;
  Index candidate = -1;
};

/// The best alpha for a new basis function, from Tipping and Faul's S and Q^2 for each output.
Offer appraise(const double* sparsity, const double* signal, Index outputs) {
  double s = 0, q2 = 0;
  for (Index l = 0; l < outputs; ++l) s += sparsity[l] / outputs, q2 += signal[l] / outputs;
  if (q2 <= s) return {};
  Offer offer{s * s / (q2 - s)};  // Exact if the outputs had one noise.
  for (int step = 0; step < 4; ++step) {
    double determined = 0, squares = 0;
    for (Index l = 0; l < outputs; ++l) {
      const double variance = 1 / (offer.alpha + sparsity[l]);
      determined += sparsity[l] * variance, squares += signal[l] * variance * variance;
    }
    offer.alpha = determined / squares;
  }
  for (Index l = 0; l < outputs; ++l)
    offer.gain += (signal[l] / (offer.alpha + sparsity[l]) - std::log(1 + sparsity[l] / offer.alpha)) / 2;
  return offer;
}

}  // namespace

void recruit(const Design& design, const Hyperparameters& current, const Posterior& posterior,
             double least_gain, Hyperparameters& next) {
  const Index size = std::ssize(current.basis), outputs = design.outputs();
  std::vector<bool> taken(design.candidates());
  for (const Index m : current.basis) taken[m] = true;
  std::vector<Index> others;
  for (Index m = 0; m < design.candidates(); ++m)
    if (!taken[m] && design.usable(m)) others.push_back(m);

  Matrix<double> overlaps(std::ssize(others), size), gains(outputs, size);
  for (Index o = 0; o < overlaps.rows; ++o)
    for (Index a = 0; a < size; ++a) overlaps(o, a) = design.gram(others[o], current.basis[a]);
  for (Index l = 0; l < outputs; ++l)
    for (Index j = 0; j < size; ++j)
      gains(l, j) = current.beta[l] / (1 + current.beta[l] * posterior.lambda[j]);
  Matrix<double> along_modes = times_transposed(overlaps, transposed(posterior.modes));
  for (double& value : along_modes.values) value *= value;
  Matrix<double> sparsity = times_transposed(along_modes, gains);
  Matrix<double> signal = times_transposed(overlaps, transposed(posterior.means));

  std::vector<Offer> offers;
  for (Index o = 0; o < overlaps.rows; ++o) {
    bool distinct = true;  // From the span of the basis, as far as rounding can tell.
    for (Index l = 0; l < outputs; ++l) {
      distinct &= sparsity(o, l) < 1 - 1e-9;
      const double quality = current.beta[l] * (design.projections(others[o], l) - signal(o, l));
      sparsity(o, l) = current.beta[l] * (1 - sparsity(o, l)), signal(o, l) = quality * quality;
    }
    const Offer offer = distinct ? appraise(sparsity.row(o), signal.row(o), outputs) : Offer{};
    if (offer.gain > least_gain) offers.push_back({offer.alpha, offer.gain, others[o]});
  }
  std::ranges::stable_sort(offers, std::greater{}, &Offer::gain);
  offers.resize(std::min(std::ssize(offers), kLeastRecruits + static_cast<Index>(kRecruitShare * size)));
  for (const Offer& offer : offers) {
    next.basis.push_back(offer.candidate);
    next.alpha.push_back(offer.alpha);
  }
}

}  // namespace fastpose
