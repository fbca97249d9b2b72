// The suction-cup crawler on an Arduino Uno. Its pins and gait tables come from the robot file.
#include <firmware.h>
#include <rig.h>
#include <waves.h>

softcrawl::Firmware<softcrawl::Crawler> firmware;

void setup() { firmware.begin(); }

void loop() { firmware.poll(); }
