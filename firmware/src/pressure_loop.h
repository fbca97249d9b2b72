// Bang-bang control of one fill valve: open below the band, shut above it.
#pragma once

#include "output.h"
#include "rise_watch.h"

namespace softcrawl {

class PressureLoop {
 public:
  static bool valid(const LoopSettings& settings) {
    return 0 < settings.low_pa && settings.low_pa < settings.high_pa &&
           settings.high_pa < settings.trip_pa && settings.min_dwell_ms < settings.max_fill_ms;
  }

  void attach(OutputSettings valve) { valve_.attach(valve); }
  void stop() {
    valve_.turn_off();
    dwell_.cancel();
    rise_.cancel();
  }
  bool filling() const { return valve_.on(); }

  // The caller stops the loop on a fault. A chamber that is `growing` need not gain pressure.
  Fault update(const LoopSettings& settings, int32_t gauge_pa, bool growing, uint32_t now_us) {
    if (gauge_pa >= settings.trip_pa) return Fault::kOverPressure;
    if (valve_.overdue(now_us)) return Fault::kFillTimeout;

    if (!dwell_.running(now_us)) {
      if (filling() && gauge_pa > settings.high_pa) {
        valve_.turn_off();
        dwell_.start(now_us, ms_to_us(settings.min_dwell_ms));
      } else if (!filling() && gauge_pa < settings.low_pa) {
        valve_.turn_on(now_us, ms_to_us(settings.max_fill_ms));
        dwell_.start(now_us, ms_to_us(settings.min_dwell_ms));
      }
    }
    const bool must_rise = filling() && !growing;
    return rise_.stalled(must_rise, gauge_pa, settings.max_no_rise_ms, now_us) ? Fault::kNoRise
                                                                               : Fault::kNone;
  }

 private:
  Output valve_;
  Timer dwell_;
  RiseWatch rise_;
};

}  // namespace softcrawl
