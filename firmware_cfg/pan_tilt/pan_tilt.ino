// Two servos turn the camera towards a face, and stop where they are when poses stop. They tell edgepose how the
// camera is turned, so positions come in the frame of the base, and a glance aside loses nobody. Leave `mount_deg` unset.
//
// edgepose.h must be in this folder. Connect the board by USB, or to the Pi's pins through a level shifter:
// they take 3.3 V only. Pan must rise to the camera's left, and tilt downwards.

#include <Servo.h>

#include "edgepose.h"

const uint8_t PAN_PIN = 9, TILT_PIN = 10;
const float PAN_LIMIT_DEG = 70, TILT_LIMIT_DEG = 40;
const float MAX_SPEED_DEG_S = 120;  // a newly found face must not jerk the rig
const float GAIN = 0.1;             // for each step: a servo lags what it is told, and more would make it hunt
const uint32_t STALE_MS = 150, STEP_MS = 20;

Servo pan, tilt;
edgepose_decoder decoder;
edgepose_frame frame;
float panDeg, tiltDeg, wantedPanDeg, wantedTiltDeg;
bool following;
uint32_t lastPoseMs, lastStepMs;

float stepTowards(float nowDeg, float wantedDeg, float limitDeg) {
  const float maxStepDeg = MAX_SPEED_DEG_S * STEP_MS / 1000;
  float gapDeg = GAIN * (constrain(wantedDeg, -limitDeg, limitDeg) - nowDeg);
  return nowDeg + constrain(gapDeg, -maxStepDeg, maxStepDeg);
}

void setup() {
  Serial.begin(115200);
  pan.attach(PAN_PIN);
  tilt.attach(TILT_PIN);
}

void loop() {
  while (Serial.available()) {
    if (edgepose_feed(&decoder, Serial.read(), &frame) != EDGEPOSE_POSE) continue;
    following = frame.state == EDGEPOSE_TRACKING;
    wantedPanDeg = atan2(-frame.x_mm, frame.z_mm) * RAD_TO_DEG;
    wantedTiltDeg = atan2(frame.y_mm, hypot(frame.x_mm, frame.z_mm)) * RAD_TO_DEG;
    lastPoseMs = millis();
  }
  if (millis() - lastPoseMs > STALE_MS) following = false;
  if (millis() - lastStepMs < STEP_MS) return;
  lastStepMs = millis();

  if (following) {
    panDeg = stepTowards(panDeg, wantedPanDeg, PAN_LIMIT_DEG);
    tiltDeg = stepTowards(tiltDeg, wantedTiltDeg, TILT_LIMIT_DEG);
    pan.write(90 + panDeg + 0.5);
    tilt.write(90 + tiltDeg + 0.5);
  }
  uint8_t command[EDGEPOSE_MOUNT_BYTES];
  edgepose_mount_command(100 * panDeg, 100 * tiltDeg, 0, command);
  Serial.write(command, sizeof command);
}
