// A little arithmetic, with no libm. Arduino.h has taken the usual names for its macros.
#pragma once

#include <stdint.h>

namespace softcrawl {

constexpr float magnitude(float x) { return x < 0 ? -x : x; }
constexpr float clamped(float x, float low, float high) {
  return x < low ? low : x > high ? high : x;
}
constexpr int32_t rounded(float x) { return static_cast<int32_t>(x < 0 ? x - 0.5f : x + 0.5f); }

}  // namespace softcrawl
