// Vectors as wide as the level being built, written once with the compiler's vector extensions:
// arithmetic, comparisons and `mask ? a : b` work lane by lane. The width differs between levels, so
// these types stay out of model files and of every header that the bindings include.
#pragma once

#include "base/intrinsics.hpp"

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace fastpose::simd {

#if defined(__AVX512F__)
inline constexpr int kBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kBytes = 32;
#else
inline constexpr int kBytes = 16;
#endif

template <typename T>
inline constexpr int kLanes = kBytes / sizeof(T);

template <typename T, int N>
struct VectorOf {
  typedef T type __attribute__((vector_size(N * sizeof(T))));
};

template <typename T, int N = kLanes<T>>
using Vec = typename VectorOf<T, N>::type;

using Floats = Vec<float>;
using Doubles = Vec<double>;
using Ints = Vec<std::int32_t>;

template <typename V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <typename V>
inline constexpr int kWidth = sizeof(V) / sizeof(Lane<V>);

/// Loads `N` values from any address.
template <typename T, int N = kLanes<T>>
inline Vec<T, N> load(const T* from) {
  Vec<T, N> v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

template <typename V>
inline void store(Lane<V>* to, V v) {
  std::memcpy(to, &v, sizeof v);
}

template <typename T, int N = kLanes<T>>
inline Vec<T, N> splat(T value) {
  return value - Vec<T, N>{};
}

/// 0, 1, 2, ...
template <typename T, int N = kLanes<T>>
inline Vec<T, N> iota() {
  Vec<T, N> v;
  for (int i = 0; i < N; ++i) v[i] = static_cast<T>(i);
  return v;
}

template <typename To, typename V>
inline Vec<To, kWidth<V>> convert(V v) {
  return __builtin_convertvector(v, Vec<To, kWidth<V>>);
}

template <typename V>
inline V min(V a, V b) {
  return a < b ? a : b;
}

template <typename V>
inline V max(V a, V b) {
  return a > b ? a : b;
}

/// Clamps to [0, 1]; NaN becomes 0.
inline Floats saturate(Floats v) { return min(max(v, Floats{}), splat(1.f)); }

template <typename V>
inline V abs(V v) {
  return max(v, -v);
}

template <typename V>
inline V sqrt(V v) {
  for (int i = 0; i < kWidth<V>; ++i) {
    if constexpr (sizeof(Lane<V>) == 4) {
      v[i] = __builtin_sqrtf(v[i]);
    } else {
      v[i] = __builtin_sqrt(v[i]);
    }
  }
  return v;
}

/// Combines the lanes pairwise by halving; `combine` takes two vectors of any width.
template <typename V, typename Combine>
inline Lane<V> reduce(V v, Combine combine) {
  if constexpr (kWidth<V> == 1) {
    return v[0];
  } else {
    Vec<Lane<V>, kWidth<V> / 2> halves[2];
    std::memcpy(halves, &v, sizeof v);
    return reduce(combine(halves[0], halves[1]), combine);
  }
}

template <typename V>
inline Lane<V> sum(V v) {
  return reduce(v, [](auto a, auto b) { return a + b; });
}

template <typename V>
inline Lane<V> lowest(V v) {
  return reduce(v, [](auto a, auto b) { return min(a, b); });
}

template <typename V>
inline Lane<V> highest(V v) {
  return reduce(v, [](auto a, auto b) { return max(a, b); });
}

/// Whether any lane of a full-width comparison is true.
template <typename Mask>
inline bool any(Mask mask) {
  static_assert(sizeof mask == kBytes);
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_epi8((__m256i)mask) != 0;
#elif defined(__SSE2__)
  return _mm_movemask_epi8((__m128i)mask) != 0;
#else
  return reduce((Ints)mask, [](auto a, auto b) { return a | b; }) != 0;
#endif
}

/// e^x to about 2 units in the last place; x is clamped to [-87, 88].
inline Floats exp(Floats x) {
  x = min(max(x, splat(-87.f)), splat(88.f));
  const Ints biased = convert<std::int32_t>(x * 1.44269504f + 127.5f);
  const Floats n = convert<float>(biased - 127);
  const Floats r = x - n * 0.693359375f + n * 2.12194440e-4f;
  Floats series = splat(1.f / 720);
  for (float c : {1.f / 120, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f}) series = series * r + c;
  return series * (Floats)(biased << 23);
}

/// Likewise; x is clamped to [-708, 709].
inline Doubles exp(Doubles x) {
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the lowest bits.
  x = min(max(x, splat(-708.0)), splat(709.0));
  const Doubles shifted = x * 1.4426950408889634 + (kRounder + 1023), n = shifted - (kRounder + 1023);
  const Doubles r = x - n * 0.693145751953125 - n * 1.42860682030941723212e-6, r2 = r * r;
  // The even and the odd terms of the series are two chains, which the processor overlaps.
  Doubles even = splat(1.0 / 479001600), odd = splat(1.0 / 6227020800);
  for (double c : {1.0 / 3628800, 1.0 / 40320, 1.0 / 720, 1.0 / 24, 0.5}) even = even * r2 + c;
  for (double c : {1.0 / 39916800, 1.0 / 362880, 1.0 / 5040, 1.0 / 120, 1.0 / 6, 1.0}) odd = odd * r2 + c;
  return (1 + (even * r2 + odd * r)) * (Doubles)((Vec<std::uint64_t>)shifted << 52);
}

template <typename T>
inline T dot(const T* a, const T* b, std::ptrdiff_t n) {
  constexpr int kStep = kLanes<T>;
  Vec<T> sums[4] = {};
  std::ptrdiff_t i = 0;
  for (; i + 4 * kStep <= n; i += 4 * kStep)
    for (int k = 0; k < 4; ++k) sums[k] += load(a + i + k * kStep) * load(b + i + k * kStep);
  for (; i + kStep <= n; i += kStep) sums[0] += load(a + i) * load(b + i);
  T total = sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < n; ++i) total += a[i] * b[i];
  return total;
}

}  // namespace fastpose::simd
