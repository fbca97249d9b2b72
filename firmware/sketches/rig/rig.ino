// Any pneumatic robot on an Arduino Uno. Its outputs, loops and gaits come from the robot file.
#include <firmware.h>
#include <rig.h>
#include <waves.h>

softcrawl::Firmware<softcrawl::Rig> firmware;

void setup() { firmware.begin(); }

void loop() { firmware.poll(); }
