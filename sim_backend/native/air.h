// Isothermal air. A chamber's content is its absolute pressure times its volume.
#pragma once

#include <cmath>

namespace softcrawl_sim {

// How fast content passes an orifice of sonic conductance C (ISO 6358), in Pa m^3/s.
// It is negative when the air goes the other way.
inline double flow(double conductance, double from_pa, double to_pa) {
  constexpr double kReferencePa = 1e5;
  constexpr double kChoked = 0.3;
  constexpr double kLaminar = 0.999;  // linear from here, where the root's slope is unbounded
  if (conductance == 0 || from_pa == to_pa) return 0;
  if (from_pa < to_pa) return -flow(conductance, to_pa, from_pa);
  const double ratio = to_pa / from_pa;
  const double choked = kReferencePa * conductance * from_pa;
  if (ratio <= kChoked) return choked;
  const double x = (std::fmin(ratio, kLaminar) - kChoked) / (1 - kChoked);
  return choked * std::sqrt(1 - x * x) * (ratio > kLaminar ? (1 - ratio) / (1 - kLaminar) : 1);
}

// A chamber whose volume is rest_m3 + compliance * gauge pressure.
struct Chamber {
  double rest_m3 = 0;
  double compliance_m3_per_pa = 0;
  double pa = 0;

  double volume_m3(double ambient_pa) const {
    return rest_m3 + compliance_m3_per_pa * (pa - ambient_pa);
  }

  // Lets air pass for a time. A large orifice levels the two pressures and goes no further.
  void exchange(double conductance, double other_pa, double ambient_pa, double seconds) {
    const double added = flow(conductance, other_pa, pa) * seconds;
    if (added == 0) return;
    // The gradient of content with pressure. Steps are small, so the tangent will do.
    const double next = pa + added / (volume_m3(ambient_pa) + compliance_m3_per_pa * pa);
    pa = added > 0 ? std::fmin(next, other_pa) : std::fmax(next, other_pa);
  }
};

}  // namespace softcrawl_sim
